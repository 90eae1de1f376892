import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { paths, readJson, TOKEN, write } from "./installation.ts";
import { loadExtension, message, startBridge, startSession } from "./stub-host.ts";
import { StubNode, until } from "./stub-node.ts";

const queued = () =>
  (existsSync(paths.unsent) ? readdirSync(paths.unsent) : []).filter((name) => name !== ".gitignore");
const drained = () => until(() => queued().length === 0);
const said = ({ turns }: StubNode) =>
  turns.map((turn) => [turn.userMessage, turn.assistantReply, turn.persistenceState]);

async function start(t: TestContext) {
  const node = await StubNode.start(t);
  const host = await loadExtension();
  const session = await startSession(t, host);
  await host.commands.get("dkg")?.handler("", session); // waits for the process, however slow the machine
  session.warnings.length = 0;
  return { node, host, session };
}

/** The memory processes that this one has started. */
function children(): number[] {
  const listing = spawnSync("ps", ["-A", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).stdout.split("\n");
  const rows = listing.filter((row) => row.includes("_prime-session")).map((row) => row.trim().split(/\s+/));
  return rows.filter(([, parent]) => Number(parent) === process.pid).map(([pid]) => Number(pid));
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
  await until(() => node.turns.length > 0);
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
  assert.deepEqual([existsSync(paths.unsent), node.turns], [false, []]);
});

test("a hanging node holds up no turn, and the next session sends what is left", async (t) => {
  const { node, host, session } = await start(t);
  node.fault = () => "hang";
  await session.run(`Use ${TOKEN} ${"\u{1f600}".repeat(20_000)}`, "Done");
  const path = join(paths.unsent, queued().join());
  assert.deepEqual([statSync(paths.unsent).mode & 0o777, statSync(path).mode & 0o777], [0o700, 0o600]);
  assert.ok(/^Use \[masked\] .{3987}\n\[\.\.\.\]\n.{4000}$/u.test(readJson(path).turn.userMessage));
  await until(() => node.requests > 0);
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
  await until(() => node.turns.length > 0);
  assert.deepEqual(said(node), [
    ["[masked] [masked] [masked]", "# A comment of some length: [masked] exists", "stored"],
  ]);
  const statuses = [TOKEN, ...tokens].map((token) => client.statusWith({ "x-dkg-bridge-token": token }));
  assert.deepEqual(await Promise.all(statuses), [200, 200, 401, 401]);
});

test("a session has one process, which starts again if it dies and ends with the session", async (t) => {
  const { node, session } = await start(t);
  await session.startRun("Asked before the crash");
  const [first, ...others] = children();
  assert.deepEqual(others, []);
  process.kill(first as number, "SIGKILL");
  await session.answer("Answered after it");
  await session.endRun();
  await until(() => node.turns.length > 0);
  assert.deepEqual(said(node), [["Asked before the crash", "Answered after it", "stored"]]);
  assert.equal(children().length, 1);
  await session.emit("session_shutdown");
  await until(() => children().length === 0);
});

test("a session that starts after an upgrade uses the new release's runtime", async (t) => {
  const { node, host } = await start(t);
  renameSync(paths.release, join(paths.release, "../newer"));
  write(join(paths.release, "../../current"), "newer\n");
  await (await startSession(t, host, "next")).run("Hello", "Hi");
  await until(() => node.turns.length > 0);
});

test("when the Python that installed us is gone, another is used", async (t) => {
  const node = await StubNode.start(t);
  write(join(paths.release, "python.path"), "/gone/python3\n");
  await (await startSession(t, await loadExtension())).run("Hello", "Hi");
  await until(() => node.turns.length > 0);
});

test("without a usable Python chat still works, and the developer is told once", async (t) => {
  await StubNode.start(t);
  write(join(paths.release, "python.path"), "/bin/false\n");
  const { session, post } = await startBridge(t);
  for (const text of ["One", "Two"]) {
    const { prompt, reply } = await post();
    const asked = await session.startRun(prompt);
    await session.emit("context", { messages: [asked] });
    await session.answer(text);
    await session.endRun();
    assert.match((await reply).raw, new RegExp(text));
  }
  assert.match(session.warnings.join("|"), /^DKG memory is off[^|]*$/);
});
