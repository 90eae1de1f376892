// One session of the official SDK's client, which checks each reply against the protocol's schemas.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function session(server, calls) {
  const client = new Client({ name: "test", version: "1" });
  const errors = [];
  client.onerror = (error) => errors.push(String(error));
  await client.connect(new StdioClientTransport(server));
  await client.ping();
  const { tools } = await client.listTools();
  const results = [];
  for (const call of calls) results.push(await client.callTool(call));
  await client.close();
  console.log(JSON.stringify({ server: client.getServerVersion(), tools, results, errors }));
}

session(...process.argv.slice(2).map((argument) => JSON.parse(argument)));
