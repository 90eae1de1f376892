import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { paths, TOKEN, write } from "./installation.ts";
import { configure, installHooks, turns, until } from "./stored.ts";
import { loadExtension, message, startBridge, startSession } from "./stub-host.ts";

const said = () => turns().map(({ prompt, reply, state }) => [prompt, reply, state]);

async function start(t: TestContext) {
  installHooks();
  const host = await loadExtension();
  const session = await startSession(t, host);
  await host.commands.get("dkg")?.handler("", session); // waits for the process, however slow the machine
  session.warnings.length = 0;
  return { host, session };
}

/** The memory processes that this one has started. */
function children(): number[] {
  const listing = spawnSync("ps", ["-A", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).stdout.split("\n");
  const rows = listing.filter((row) => row.includes("_prime-session")).map((row) => row.trim().split(/\s+/));
  return rows.filter(([, parent]) => Number(parent) === process.pid).map(([pid]) => Number(pid));
}

test("tool calls, a retry and a compaction make one turn, without our recall or the failed attempt", async (t) => {
  const { session } = await start(t);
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
  assert.deepEqual(said(), [["Fix it", "Looking.\n\nFixed.", "stored"]]);
});

test("prompts that share a run, or a text, are turns of their own", async (t) => {
  const { session } = await start(t);
  await session.startRun();
  for (const timestamp of [1, 2]) {
    await session.add({ ...message("user", "Again"), timestamp });
    await session.answer(`Answer ${timestamp}`);
  }
  await session.endRun();
  assert.equal(new Set(turns().map(({ id }) => id)).size, 2);
  assert.deepEqual(said(), [
    ["Again", "Answer 1", "stored"],
    ["Again", "Answer 2", "stored"],
  ]);
});

test("a failure is on disk at once, and let go to the node when the next prompt shows that no retry comes", async (t) => {
  const { session } = await start(t);
  await session.run("First", "", "error");
  assert.ok(turns()[0]?.isHeld);
  await session.run("Second", "Half", "aborted");
  await session.run("Called off, and long enough that it does not take up the turn before it", "", "aborted");
  assert.ok(!turns().some(({ isHeld }) => isHeld));
  assert.deepEqual(said().sort(), [
    ["First", "", "failed"],
    ["Second", "Half", "failed"],
  ]);
});

test("a short prompt does not take up one that was interrupted before a forget", async (t) => {
  const { host, session } = await start(t);
  await session.run("Feed the quagga", "Half", "aborted");
  await host.commands.get("dkg")?.handler("forget --matching quagga --yes", session);
  await session.run("Make the logo blue", "Done.");
  assert.deepEqual(said(), [["Make the logo blue", "Done.", "stored"]]);
});

test("a turn through the bridge has the node's own id and no tag", async (t) => {
  installHooks();
  const { session, post } = await startBridge(t);
  await session.run((await post()).prompt, "Hi");
  await until(() => turns().length > 0);
  assert.deepEqual(
    turns().map(({ id, prompt }) => [id, prompt]),
    [["c1", "Hello"]],
  );
});

test("nothing is stored for a sub-agent, in tools-only, or once the adapter is removed", async (t) => {
  const { host, session } = await start(t);
  await (await startSession(t, host, "child", 1)).run("A task", "Done");
  configure({ memory_mode: "tools-only" });
  await session.run("Private", "Yes");
  configure();
  await session.startRun("Before the removal");
  rmSync(paths.config);
  await session.run(undefined, "After it");
  await session.emit("session_shutdown");
  assert.deepEqual(turns(), []);
});

test("every token in auth.token is masked, though only the first opens the bridge", async (t) => {
  installHooks();
  const tokens = ["first-made-up-value", "second-made-up-value", "first-made-up-value-and-more"];
  write(join(paths.dkgHome, "auth.token"), ["# A comment of some length", ...tokens, "", "x"].join(" \r\n"));
  const { session, client } = await startBridge(t);
  await session.run(tokens.join(" "), `# A comment of some length: ${tokens[1]} exists`);
  await until(() => turns().length > 0);
  assert.deepEqual(said(), [["[masked] [masked] [masked]", "# A comment of some length: [masked] exists", "stored"]]);
  const statuses = [TOKEN, ...tokens].map((token) => client.statusWith({ "x-dkg-bridge-token": token }));
  assert.deepEqual(await Promise.all(statuses), [200, 200, 401, 401]);
});

test("a session has one process, which starts again if it dies and ends with the session", async (t) => {
  const { session } = await start(t);
  await session.startRun("Asked before the crash");
  const [first, ...others] = children();
  assert.deepEqual(others, []);
  process.kill(first as number, "SIGKILL");
  await session.answer("Answered after it");
  await session.endRun();
  await until(() => turns().length > 0);
  assert.deepEqual(said(), [["Asked before the crash", "Answered after it", "stored"]]);
  assert.equal(children().length, 1);
  await session.emit("session_shutdown");
  await until(() => children().length === 0);
});

test("a session that starts after an upgrade uses the new release's runtime", async (t) => {
  const { host } = await start(t);
  renameSync(paths.release, join(paths.release, "../newer"));
  write(join(paths.release, "../../current"), "newer\n");
  await (await startSession(t, host, "next")).run("Hello", "Hi");
  await until(() => turns().length > 0);
});

test("when the Python that installed us is gone, another is used", async (t) => {
  installHooks();
  write(join(paths.release, "python.path"), "/gone/python3\n");
  await (await startSession(t, await loadExtension())).run("Hello", "Hi");
  await until(() => turns().length > 0);
});

test("without a usable Python chat still works, and the developer is told once", async (t) => {
  installHooks();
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
