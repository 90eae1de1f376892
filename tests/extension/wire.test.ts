import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { replyTo } from "./client.ts";
import { paths, TOKEN, write } from "./installation.ts";
import { startBridge } from "./stub-host.ts";

const IDS = { correlationId: "c1", sessionId: "session-1" };
const PROMPT = { text: "Hello", correlationId: "c1" };

test("/send answers in JSON and ignores the node's other fields", async (t) => {
  const { host, session, client } = await startBridge(t);
  const reply = client.call("POST", "/send", { ...PROMPT, ...IDS, identity: "owner", metadata: {} });
  await session.run(await host.nextPrompt(), "Caf\u00e9");
  const { status, headers, body } = await reply;
  assert.deepEqual([status, body], [200, { text: "Caf\u00e9", ...IDS }]);
  assert.equal(headers["content-type"], "application/json; charset=utf-8");
});

test("/stream opens at once, keeps alive, and sends nothing but text", async (t) => {
  const { session, post, wait } = await startBridge(t);
  const { reply, prompt } = await post("/stream");
  await session.startRun(prompt);
  await session.update("thinking_delta", "private");
  wait(30);
  await session.update("toolcall_delta", "private");
  await session.answer("One\n\ndata: two");
  await session.endRun();
  const { headers, raw } = await reply;
  assert.deepEqual(raw.split("\n\n"), [
    ": open",
    ": keepalive",
    ": keepalive",
    'data: {"type":"delta","text":"One\\n\\ndata: two","correlationId":"c1"}',
    'data: {"type":"final","text":"One\\n\\ndata: two","correlationId":"c1","sessionId":"session-1"}',
    "",
  ]);
  assert.deepEqual(
    ["content-type", "cache-control", "x-accel-buffering", "connection"].map((name) => headers[name]),
    ["text/event-stream; charset=utf-8", "no-cache", "no", "keep-alive"],
  );
});

test("a failure has the same fields on both routes", async (t) => {
  const { session, post } = await startBridge(t);
  const replies = [];
  for (const path of ["/send", "/stream"]) {
    const { reply, prompt } = await post(path);
    await session.run(prompt, "Half", "aborted");
    replies.push(await reply);
  }
  const [sent, streamed] = replies;
  const failure = { error: sent?.body.error, code: "PRIME_AGENT_TURN_ABORTED", source: "prime-agent-channel" };
  assert.equal(sent?.status, 503);
  assert.deepEqual(sent.body, { ...failure, retryable: false, text: "Half", ...IDS, timedOut: false });
  assert.deepEqual(streamed?.body.slice(1), [
    { type: "error", ...failure, retryable: false, correlationId: "c1" },
    { type: "final", text: "Half", ...IDS, timedOut: false },
  ]);
});

test("/health follows a streamed turn whose caller leaves", async (t) => {
  const { host, session, client, wait } = await startBridge(t);
  const base = { ok: true, sessionId: "session-1", pid: process.pid };
  const sent = client.open("POST", "/stream").end(JSON.stringify(PROMPT));
  await once(sent, "response");
  assert.deepEqual(await client.health(), { ...base, busy: true, turnState: "queued", clientConnected: true });
  await session.startRun(await host.nextPrompt());
  sent.socket?.resetAndDestroy();
  while ((await client.health()).clientConnected);
  const left = { clientConnected: false, clientDisconnectedAt: new Date().toISOString() };
  assert.deepEqual(await client.health(), { ...base, busy: true, turnState: "running", ...left });
  wait(30);
  await session.answer("For nobody");
  await session.endRun();
  assert.deepEqual(await client.health(), { ...base, busy: false });
  assert.deepEqual([session.aborts, session.warnings], [0, []]);
});

test("of prompts that arrive together, one is admitted", async (t) => {
  const { host, session, client } = await startBridge(t);
  const replies = [1, 2].map(() => client.call("POST", "/send", PROMPT));
  const refused = await Promise.race(replies);
  assert.deepEqual([refused.status, refused.body.retryAfter], [429, 5]);
  await session.run(await host.nextPrompt(), "Done");
  assert.deepEqual((await Promise.all(replies)).map(({ status }) => status).sort(), [200, 429]);
});

test("both tokens are read again for each request", async (t) => {
  const { client } = await startBridge(t);
  const statuses = (...tokens: string[]) =>
    Promise.all(tokens.map((token) => client.statusWith({ "x-dkg-bridge-token": token })));
  const authToken = join(paths.dkgHome, "auth.token");
  assert.deepEqual(await statuses(TOKEN, "", `${TOKEN}x`, TOKEN.slice(0, -1)), [200, 401, 401, 401]);

  write(authToken, "\ufeff# comment\r\n\r\n  first \r\nsecond\r\n");
  write(paths.config, `\ufeff${JSON.stringify({ bridge_token: " rotated\n", dkg_home: paths.dkgHome })}`);
  assert.deepEqual(await statuses("first", "rotated", "second", "# comment", TOKEN), [200, 200, 401, 401, 401]);

  write(paths.config, { bridge_token: null, dkg_home: paths.dkgHome });
  assert.deepEqual(await statuses("first", "null"), [200, 401]);

  rmSync(authToken);
  for (const config of [{ dkg_home: paths.dkgHome }, { bridge_token: " " }, { bridge_token: 7 }, "null", "{"]) {
    write(paths.config, config);
    assert.deepEqual(await statuses("first", ""), [503, 503]);
  }
});

test("a browser is refused even with the token, and the token is checked before the route", async (t) => {
  const { client } = await startBridge(t);
  for (const origin of ["https://example.com", client.url, "null", ""]) {
    assert.equal(await client.statusWith({ origin }), 403);
  }
  assert.equal((await client.call("GET", "/other", undefined, { "x-dkg-bridge-token": "wrong" })).status, 401);
  for (const [method, path] of Object.entries({ GET: "/send", POST: "/health", PUT: "/stream", DELETE: "//" })) {
    assert.equal((await client.call(method, path)).status, 404);
  }
});

test("a bad body gets a 4xx and leaves the session free", async (t) => {
  const { client } = await startBridge(t);
  const cases: [string | object, number][] = [
    ["", 400],
    ["{", 400],
    ["null", 400],
    ["[]", 400],
    ["[".repeat(500_000), 400],
    [Buffer.from('{"text": "caf\xe9", "correlationId": "c1"}', "latin1"), 400],
    [{ ...PROMPT, text: " \n" }, 400],
    [{ ...PROMPT, text: 7 }, 400],
    [{ text: "Hello" }, 400],
    [{ ...PROMPT, correlationId: "" }, 400],
    [{ ...PROMPT, sessionId: "session-2" }, 409],
    [" ".repeat(1_000_000), 400],
    [" ".repeat(1_000_001), 413],
  ];
  for (const [body, expected] of cases) {
    for (const path of ["/send", "/stream"]) {
      const reply = await client.call("POST", path, body, { connection: "keep-alive" });
      assert.deepEqual([reply.status, Object.keys(reply.body)], [expected, ["error"]]);
    }
  }
  assert.equal((await client.health()).busy, false);
});

test("an oversized body is refused before it ends, declared or not", async (t) => {
  const { client } = await startBridge(t);
  const declared = client.open("POST", "/send", { "content-length": "2000000" });
  declared.flushHeaders();
  assert.equal((await replyTo(declared)).status, 413);
  const chunked = client.open("POST", "/send", { connection: "keep-alive" });
  chunked.write(" ".repeat(1_000_001));
  assert.equal((await replyTo(chunked)).status, 413);
});

test("broken HTTP harms nothing", async (t) => {
  const { session, client } = await startBridge(t);
  const head = `POST /send HTTP/1.1\r\nHost: localhost\r\nx-dkg-bridge-token: ${TOKEN}\r\n`;
  for (const bytes of [
    "\x00\xff not HTTP\r\n\r\n",
    "GET /health HTTP/1.0\r\n\r\n",
    `${head}Content-Length: 100\r\n\r\n{"text":`,
    `${head}Transfer-Encoding: chunked\r\n\r\nzz\r\n`,
    `${head}Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n`,
    `${head}X: ${"x".repeat(20_000)}\r\n\r\n`,
  ]) {
    const socket = connect(Number(new URL(client.url).port), "127.0.0.1").on("error", () => {});
    await new Promise((resolve) => socket.end(bytes).resume().on("close", resolve));
  }
  assert.deepEqual([(await client.health()).busy, session.warnings], [false, []]);
});
