// Whose turn it is, in the orders of events that real hosts are hard to drive into.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { paths } from "./installation.ts";
import { message, StubHost, startBridge, startSession } from "./stub-host.ts";

test("a local turn counts as busy wherever Prime Agent calls itself idle", async (t) => {
  const { session, client, wait } = await startBridge(t);
  const compaction = new AbortController();
  const steps: [() => unknown, boolean][] = [
    [() => session.emit("before_agent_start"), true],
    [() => session.run("Typed", "", "error"), true],
    [() => wait(8), true],
    [() => wait(2), false],
    [() => session.emit("session_before_compact", { signal: compaction.signal }), true],
    [() => compaction.abort(), false],
  ];
  for (const [step, busy] of steps) {
    await step();
    assert.equal((await client.health()).busy, busy, String(step));
  }
});

test("a caller may go on while pi is still winding its turn down", async (t) => {
  const { session, client, post } = await startBridge(t);
  await session.run((await post()).prompt, "Done");
  session.idle = false;
  assert.equal((await client.health()).busy, false);
  await session.startRun("Typed");
  assert.equal((await client.health()).busy, true);
});

test("the same text, parked ahead of ours, is not ours", async (t) => {
  const { session, post } = await startBridge(t);
  const { reply, prompt } = await post("/stream");
  await session.run("Hello", "Local");
  await session.run(prompt, "Ours");
  assert.deepEqual(
    (await reply).body.map(({ text }: { text: string }) => text),
    ["Ours", "Ours"],
  );
});

test("one answer to our prompt and a local one is not sent, in either order", async (t) => {
  const { session, post } = await startBridge(t);
  for (const oursFirst of [true, false]) {
    const { reply, prompt } = await post();
    await session.startRun(oursFirst ? prompt : "Typed");
    await session.add(message("user", oursFirst ? "Typed" : prompt));
    await session.answer("To both");
    await session.endRun();
    const { body } = await reply;
    assert.deepEqual([body.code, body.text, session.aborts], ["PRIME_AGENT_TURN_ABORTED", "", 0]);
  }
});

test("recalled context and a sub-agent's reply join the work, but nothing joins a finished answer", async (t) => {
  const { session, post } = await startBridge(t);
  const { reply, prompt } = await post();
  await session.startRun(prompt);
  await session.add(message("custom", "Recalled"));
  await session.answer("Delegating.", "toolUse");
  await session.endRun("toolUse");
  await session.startRun();
  await session.add(message("custom", "The child's reply"));
  await session.answer("Done.");
  await session.add(message("custom", "A reminder"));
  await session.answer("About the reminder");
  assert.deepEqual([(await reply).status, (await reply).body.text], [200, "Delegating.\n\nDone."]);
});

for (const order of [
  ["context", "message_start"],
  ["message_start", "context"],
] as const) {
  test(`an expired prompt is aborted once, at ${order[0]}, and its text is withdrawn`, async (t) => {
    const { session, post, wait } = await startBridge(t);
    const { reply, prompt } = await post("/send", "Delete everything");
    wait(10);
    await reply;
    for (const name of order) {
      const late = message("user", prompt);
      await session.emit(name, { message: late, messages: [late] });
      assert.equal(session.aborts, 1);
      assert.doesNotMatch(JSON.stringify(late), /Delete everything|dkg-fleet-turn/);
    }
    assert.deepEqual(await session.emit("input", { text: prompt, source: "extension" }), { action: "handled" });
  });
}

test("the model sees no tag, even when its request overtakes message_start", async (t) => {
  const { session, post } = await startBridge(t);
  const { prompt } = await post();
  const seen = await session.emit("context", { messages: [message("user", prompt)] });
  assert.deepEqual([seen, session.aborts], [{ messages: [message("user", "Hello")] }, 0]);
});

test("old tags and markers in a resumed session are hidden, and abort nothing", async (t) => {
  const { session } = await startBridge(t);
  const tag = (name: string) => `\u2063dkg-${name}-turn:${crypto.randomUUID()}\u2063`;
  const marker = { role: "custom", customType: "dkg.bridge.turn-owner", content: "" };
  const kept = [{ role: "custom", customType: "other", content: "Kept" }, message("user", "Typed")];
  const messages = [{ role: "user", content: `${tag("bridge")}One` }, marker, message("user", `${tag("fleet")}Two`)];
  const seen = await session.emit("context", { messages: [...messages, ...kept] });
  assert.deepEqual(seen, { messages: [{ role: "user", content: "One" }, message("user", "Two"), ...kept] });
  assert.equal(session.aborts, 0);
});

test("our prompt, put back in the editor and sent by the developer, is theirs", async (t) => {
  const { session, post } = await startBridge(t);
  const result = await session.emit("input", { text: (await post()).prompt, source: "interactive" });
  assert.deepEqual(result, { action: "transform", text: "Hello" });
});

test("a sub-agent that shares the instance neither publishes, speaks, takes prompts nor closes it", async (t) => {
  const { host, session, post } = await startBridge(t);
  const child = await startSession(t, host, "child", 1);
  assert.deepEqual(readdirSync(paths.sessions), ["session-1.json"]);
  const { reply, prompt } = await post();
  assert.deepEqual(await child.emit("input", { text: prompt, source: "extension" }), { action: "handled" });
  assert.equal(await session.emit("input", { text: prompt, source: "extension" }), undefined);
  await session.startRun(prompt);
  await child.run("A task", "Child");
  await child.emit("session_shutdown");
  await session.answer("Parent");
  await session.endRun();
  assert.equal((await reply).body.text, "Parent");
});

test("other hooks can tell that the running prompt is the bridge's", async (t) => {
  const { registerBridge } = await import(pathToFileURL(join(paths.release, "prime/bridge/index.ts")).href);
  const host = new StubHost();
  const bridge = registerBridge(host);
  const { session, post } = await startBridge(t, host);
  const { prompt } = await post();
  assert.equal(bridge.runningPrompt(session), undefined);
  await session.run(prompt, "Done");
  assert.deepEqual(bridge.runningPrompt(session), { text: "Hello", correlationId: "c1" });
  await session.startRun("Hello");
  assert.equal(bridge.runningPrompt(session), undefined);
});
