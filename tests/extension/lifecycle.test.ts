import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { Server } from "node:http";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Client, replyTo } from "./client.ts";
import { paths, readJson, TOKEN, write } from "./installation.ts";
import { loadExtension, startBridge, startSession } from "./stub-host.ts";

test("loading opens nothing", async (t) => {
  const listen = t.mock.method(Server.prototype, "listen");
  await loadExtension();
  assert.deepEqual([listen.mock.callCount(), readdirSync(paths.sessions)], [0, []]);
});

test("shutdown answers the caller, and leaves no listener, connection, timer or file", async (t) => {
  const { session, client, post, wait } = await startBridge(t);
  const stalled = client.open("POST", "/send", { expect: "100-continue" });
  const cutOff = once(stalled, "error");
  await once(stalled, "continue");
  const { reply, prompt } = await post();
  await session.startRun(prompt);
  await session.startAnswer("Half");
  await session.emit("session_shutdown");
  const { status, body } = await reply;
  assert.deepEqual([status, body.code, body.text], [503, undefined, "Half"]);
  await cutOff;
  await assert.rejects(client.health(), { code: "ECONNREFUSED" });
  const isIdle = t.mock.method(session, "isIdle");
  wait(60);
  assert.deepEqual([isIdle.mock.callCount(), readdirSync(paths.sessions), session.warnings], [0, [], []]);
});

test("a stream in mid-turn does not keep the process alive, even without a shutdown", () => {
  // The caller's socket is unreferenced too, so only the extension could hold this process.
  const script = `
    import { readFileSync } from "node:fs";
    import { request } from "node:http";
    const starts = [];
    const on = (name, run) => name === "session_start" && starts.push(run);
    await (await import(process.argv[1])).default({ on, sendUserMessage() {}, registerCommand() {} });
    const sessionManager = { getSessionId: () => "s", getSessionName() {}, getHeader() {} };
    for (const start of starts) await start({}, { sessionManager, isIdle: () => true });
    const { bridgeUrl } = JSON.parse(readFileSync(process.argv[2] + "/s.json"));
    request(bridgeUrl + "/stream", { method: "POST", headers: { "x-dkg-bridge-token": "${TOKEN}" } }, (response) => {
      response.on("data", (data) => process.stdout.write(data)).socket.unref();
    }).end('{"text": "Hello", "correlationId": "c1"}');`;
  const flags = ["--input-type=module", "--eval", script, pathToFileURL(paths.entry).href, paths.sessions];
  assert.equal(execFileSync(process.execPath, flags, { encoding: "utf8", timeout: 60_000 }), ": open\n\n");
});

test("when the descriptor cannot be written, the port closes, the developer is told, and the session runs", async (t) => {
  mkdirSync(`${paths.sessions}/session-1.json`);
  const listen = t.mock.method(Server.prototype, "listen");
  const session = await startSession(t, await loadExtension());
  await session.run("Typed", "Local");
  await session.run("Typed", "Local");
  assert.deepEqual(
    listen.mock.calls.map((call) => (call.this as Server).listening),
    [false],
  );
  assert.match(session.warnings.join("\n"), /^Chat from the DKG node is off.*EISDIR.*$/);
  assert.deepEqual(readdirSync(paths.sessions), ["session-1.json"]);
});

test("a session that starts after removal does not bring the folder back", async (t) => {
  const host = await loadExtension();
  rmSync(paths.state, { recursive: true });
  await (await startSession(t, host)).run("Typed", "Local");
  assert.equal(existsSync(paths.state), false);
});

test("a second session_start replaces the bridge", async (t) => {
  const { session, client } = await startBridge(t);
  await session.emit("session_start");
  await assert.rejects(client.health(), { code: "ECONNREFUSED" });
  assert.notEqual(readJson(session.descriptorPath).bridgeUrl, client.url);
});

test("shutdown leaves the descriptor of another process that has resumed the session", async (t) => {
  const { session } = await startBridge(t);
  write(session.descriptorPath, { ...readJson(session.descriptorPath), bridgeUrl: "http://127.0.0.1:1" });
  await session.emit("session_shutdown");
  assert.equal(existsSync(session.descriptorPath), true);
});

test("failures in handlers, timers and requests stay inside the extension", async (t) => {
  const { host, session, post, wait } = await startBridge(t);
  await post();
  for (const [name, handler] of host.handlers) {
    if (name !== "session_start" && name !== "session_shutdown") await handler(null as never, session);
  }
  session.isIdle = () => assert.fail("A stale context");
  wait(1);
  assert.match(session.warnings.at(-1) ?? "", /A stale context/);
  await session.emit("session_start");
  session.ui.notify = () => assert.fail("A stale context");
  assert.equal(await new Client(readJson(session.descriptorPath).bridgeUrl).statusWith({}), 500);
});

test("a prompt whose body ends during shutdown is refused", async (t) => {
  const { host, session, client } = await startBridge(t);
  const sendUserMessage = t.mock.method(host, "sendUserMessage");
  const late = client.open("POST", "/send", { expect: "100-continue" });
  await once(late, "continue");
  t.mock.timers.reset();
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const shutdown = session.emit("session_shutdown");
  const { status } = await replyTo(late.end('{"text": "Hello", "correlationId": "c1"}'));
  await shutdown;
  assert.deepEqual([status, sendUserMessage.mock.callCount()], [503, 0]);
});
