import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { queryObjects } from "node:v8";
import { paths, readJson, TOKEN, write } from "./installation.ts";
import { loadExtension, message, startBridge, startSession } from "./stub-host.ts";
import { StubNode, until } from "./stub-node.ts";

const queued = () => (existsSync(paths.unsent) ? readdirSync(paths.unsent) : []);
const drained = () => until(() => queued().length === 0);
const said = ({ turns }: StubNode) =>
  turns.map((turn) => [turn.userMessage, turn.assistantReply, turn.persistenceState]);

async function start(t: TestContext) {
  const node = await StubNode.start(t);
  const host = await loadExtension();
  return { node, host, session: await startSession(t, host) };
}

function leaveBehind(name: string): void {
  write(join(paths.unsent, `${name}.json`), { formatVersion: 1, turn: { turnId: name, userMessage: name } });
}

test("tool calls, a retry and a compaction make one turn, without our recall or the failed attempt", async (t) => {
  const { node, session } = await start(t);
  await session.startRun("Fix it");
  await session.add({ ...message("custom", "Recalled"), customType: "dkg.recall" });
  await session.answer("Looking.", "toolUse");
  await session.add(message("toolResult", "Output"));
  await session.answer("Fi", "error");
  await session.endRun("error");
  await session.emit("session_before_compact");
  await session.emit("session_compact");
  await session.run(undefined, "Fixed.");
  await session.emit("agent_settled");
  await session.run(undefined, "A sub-agent has finished.");
  await drained();
  assert.deepEqual(said(node), [["Fix it", "Looking.\n\nFixed.", "stored"]]);
});

test("prompts that share a run, or a text, are turns of their own", async (t) => {
  const { node, session } = await start(t);
  await session.startRun();
  for (const timestamp of [1, 2]) {
    await session.add({ ...message("user", "Again"), timestamp });
    await session.answer(`Answer ${timestamp}`);
  }
  await session.endRun();
  await drained();
  assert.equal(new Set(node.turns.map(({ turnId }) => turnId)).size, 2);
  assert.deepEqual(said(node), [
    ["Again", "Answer 1", "stored"],
    ["Again", "Answer 2", "stored"],
  ]);
});

test("a failure is on disk at once, and sent when the next prompt shows that no retry comes", async (t) => {
  const { node, session } = await start(t);
  await session.run("First", "", "error");
  assert.ok(readJson(join(paths.unsent, queued().join())).holdUntil > Date.now());
  await session.run("Second", "Half", "aborted");
  await session.run("Called off", "", "aborted");
  await drained();
  assert.deepEqual(said(node).sort(), [
    ["First", "", "failed"],
    ["Second", "Half", "failed"],
  ]);
});

test("a turn through the bridge has the node's own id and no tag", async (t) => {
  const node = await StubNode.start(t);
  const { session, post } = await startBridge(t);
  await session.run((await post()).prompt, "Hi");
  await drained();
  assert.deepEqual(
    node.turns.map(({ turnId, userMessage }) => [turnId, userMessage]),
    [["c1", "Hello"]],
  );
});

test("nothing is stored for a sub-agent, in tools-only, or once the adapter is removed", async (t) => {
  const { node, host, session } = await start(t);
  await (await startSession(t, host, "child", 1)).run("A task", "Done");
  node.configure({ memory_mode: "tools-only" });
  await session.run("Private", "Yes");
  node.configure();
  await session.startRun("Before the removal");
  rmSync(paths.config);
  await session.run(undefined, "After it");
  await session.emit("session_shutdown");
  assert.deepEqual([existsSync(paths.unsent), node.requests], [false, 0]);
});

test("a hanging node holds up no turn, and the next session sends what is left", async (t) => {
  const { node, host, session } = await start(t);
  node.fault = () => "hang";
  await session.run(`Use ${TOKEN} ${"\u{1f600}".repeat(20_000)}`, "Done");
  const path = join(paths.unsent, queued().join());
  assert.deepEqual([statSync(paths.unsent).mode & 0o777, statSync(path).mode & 0o777], [0o700, 0o600]);
  assert.ok(/^Use \[masked\] .{1993}\ufffd\n\[\.\.\.\]\n.{2000}$/u.test(readJson(path).turn.userMessage));
  await until(() => node.requests === 1);
  await session.emit("session_shutdown");
  node.fault = () => undefined;
  await startSession(t, host, "next");
  await drained();
  assert.deepEqual(
    node.turns.map(({ sessionId }) => sessionId),
    ["session-1"],
  );
});

test("every token in auth.token is masked, though only the first opens the bridge", async (t) => {
  const node = await StubNode.start(t);
  const tokens = ["first-made-up-value", "second-made-up-value", "first-made-up-value-and-more"];
  write(join(paths.dkgHome, "auth.token"), ["# A comment of some length", ...tokens, "", "x"].join(" \r\n"));
  const { session, client } = await startBridge(t);
  await session.run(tokens.join(" "), `# A comment of some length: ${tokens[1]} exists`);
  await drained();
  assert.deepEqual(said(node), [
    ["[masked] [masked] [masked]", "# A comment of some length: [masked] exists", "stored"],
  ]);
  const statuses = [TOKEN, ...tokens].map((token) => client.statusWith({ "x-dkg-bridge-token": token }));
  assert.deepEqual(await Promise.all(statuses), [200, 200, 401, 401]);
});

for (const [status, wait] of [
  [503, 1000],
  [429, 60_000],
] as const) {
  test(`after a ${status} the queue drains by itself in ${wait} ms`, async (t) => {
    const { node, session } = await start(t);
    const timers = t.mock.method(globalThis, "setTimeout");
    node.fault = () => status;
    await session.run("Hello", "Hi");
    const retry = () => timers.mock.calls.find((call) => call.arguments[1] === wait);
    await until(retry);
    node.fault = () => undefined;
    retry()?.arguments[0]?.();
    await drained();
    assert.equal(node.turns.length, 1);
  });
}

test("a sent turn leaves no timer behind", async (t) => {
  const { session } = await start(t);
  const sample = setTimeout(() => {});
  clearTimeout(sample);
  const timers = () => queryObjects(sample.constructor, { format: "count" });
  const before = timers();
  for (let turn = 0; turn < 30; turn++) {
    await session.run(`Turn ${turn}`, "Done");
    await drained();
  }
  assert.ok(timers() < before + 10); // the stub node has a few of its own
});

test("new turns do not cut short the wait that the node asked for", async (t) => {
  const { node, session } = await start(t);
  const timers = t.mock.method(globalThis, "setTimeout");
  node.fault = () => 429;
  await session.run("First", "Hi");
  await until(() => timers.mock.calls.some((call) => call.arguments[1] === 60_000));
  await session.run("Second", "Hi");
  await session.emit("session_shutdown");
  assert.deepEqual([node.requests, queued().length], [1, 2]);
});

test("turns made during a slow request do not each queue up another try", async (t) => {
  const { node, session } = await start(t);
  node.fault = () => "hang";
  for (let turn = 0; turn < 10; turn++) await session.run(`Turn ${turn}`, "Done");
  await until(() => node.requests === 1);
  node.fault = () => 503;
  node.hangUp();
  await session.emit("session_shutdown");
  assert.ok(node.requests <= 3, `${node.requests} requests`);
});

test("what the node cannot take is kept, and blocks nothing behind it", async (t) => {
  const node = await StubNode.start(t);
  node.fault = ({ turnId }) => (turnId.includes("fault") ? 500 : turnId.includes("bad") ? 400 : undefined);
  for (const name of ["1-fault", "2-fault", "3-fault", "4-bad", "7-good"]) leaveBehind(name);
  write(join(paths.unsent, "5-cut.json"), "{");
  write(join(paths.unsent, "6-later.json"), { formatVersion: 2 });
  await startSession(t, await loadExtension());
  await until(() => !queued().includes("7-good.json"));
  const kept = ["1-fault.json", "2-fault.json", "3-fault.json", "4-bad.json.rejected", "5-cut.json.rejected"];
  assert.deepEqual([queued(), node.turns.length], [[...kept, "6-later.json"], 1]);
});

test("a full queue keeps what it has and tells the developer", async (t) => {
  const { node, session } = await start(t);
  node.fault = () => 503;
  for (let number = 0; number < 5000; number++) leaveBehind(`${number}`);
  await session.run("One too many", "Yes");
  assert.match(session.warnings.join(), /not stored: 5000 are already waiting/);
  assert.equal(queued().length, 5000);
});
