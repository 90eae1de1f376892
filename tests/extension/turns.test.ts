// How a turn ends: failures, retries and time limits.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Message } from "../../extension/prime/host.ts";
import { message, startBridge } from "./stub-host.ts";

const MINUTE = 60;

test("a provider's text is classified and never sent", async (t) => {
  const { session, post, wait } = await startBridge(t);
  const cases: [Partial<Message>, string][] = [
    ...[
      "Unauthorised",
      "authentication failed",
      "invalid_api_key",
      "Incorrect API key",
      "status code: 401",
      "401 no",
    ].map((text): [Partial<Message>, string] => [{ errorMessage: `${text} sk-secret` }, "UNAUTHORIZED"]),
    [{ errorMessage: "sk-secret", diagnostics: [{ details: { kind: "auth" } }] }, "UNAUTHORIZED"],
    [{ errorMessage: "500 sk-secret used 401 tokens, status 4012" }, "ERROR"],
    [{ errorMessage: `${" ".repeat(4086)}status 4012` }, "ERROR"],
    [{ errorMessage: `${"status ".repeat(1_000_000)}unauthorized` }, "ERROR"],
    [{}, "ERROR"],
  ];
  for (const [fields, code] of cases) {
    const { reply, prompt } = await post();
    await session.run(prompt, "", "error", fields);
    wait(10);
    const { body, raw } = await reply;
    assert.equal(body.code, `PRIME_AGENT_PROVIDER_${code}`);
    assert.doesNotMatch(raw, /sk-secret/);
  }
});

test("a failure frees the session even if agent_end never comes", async (t) => {
  const { session, client, post, wait } = await startBridge(t);
  const { reply, prompt } = await post();
  await session.startRun(prompt);
  await session.answer("Half", "error");
  session.idle = true;
  wait(10);
  const { body } = await reply;
  assert.deepEqual([body.code, body.text], ["PRIME_AGENT_PROVIDER_ERROR", "Half"]);
  assert.equal((await client.health()).busy, false);
});

test("all of Prime Agent's retries get their chance, and only the last attempt counts", async (t) => {
  const { session, post, wait } = await startBridge(t);
  const { reply, prompt } = await post("/stream");
  await session.startRun(prompt);
  await session.answer("Looking.", "toolUse");
  for (const seconds of [2, 4, 8]) {
    await session.answer("Fou", "error");
    await session.endRun("error");
    wait(seconds);
    await session.startRun();
  }
  await session.answer("Found.");
  await session.endRun();
  const { body, raw } = await reply;
  assert.equal(body.at(-1).text, "Looking.\n\nFound.");
  assert.doesNotMatch(raw, /"error"/);
});

test("a retry that comes after the verdict is aborted and reaches nobody", async (t) => {
  const { session, post, wait } = await startBridge(t);
  const first = await post();
  await session.run(first.prompt, "", "error");
  wait(10);
  await first.reply;
  const second = await post();
  await session.run(undefined, "Late");
  assert.equal(session.aborts, 1);
  await session.run(second.prompt, "Fresh");
  assert.deepEqual([(await second.reply).body.text, session.aborts], ["Fresh", 1]);
});

for (const role of ["user", "custom"]) {
  test(`a run that starts with a ${role} message is no retry, before or after the verdict`, async (t) => {
    const { session, post, wait } = await startBridge(t);
    for (const seconds of [1, 10]) {
      const { reply, prompt } = await post();
      await session.run(prompt, "Half", "error");
      wait(seconds);
      await session.startRun();
      await session.add(message(role, "Something else"));
      await session.answer("Local");
      await session.endRun();
      const { body } = await reply;
      assert.deepEqual([body.code, body.text, session.aborts], ["PRIME_AGENT_PROVIDER_ERROR", "Half", 0]);
    }
  });
}

test("a slow compaction is waited for, and one that fails in silence is not waited for long", async (t) => {
  const { session, post, wait } = await startBridge(t);
  const saved = await post();
  await session.run(saved.prompt, "", "error");
  await session.emit("session_before_compact");
  wait(2 * MINUTE);
  await session.emit("session_compact");
  await session.run(undefined, "It fits");
  assert.equal((await saved.reply).body.text, "It fits");

  const lost = await post();
  await session.run(lost.prompt, "", "error");
  await session.emit("session_before_compact");
  wait(3 * MINUTE + 10);
  assert.equal((await lost.reply).body.code, "PRIME_AGENT_PROVIDER_ERROR");
});

test("an answer that was cut off at the model's limit is a success", async (t) => {
  const { session, post, wait } = await startBridge(t);
  const { reply, prompt } = await post();
  await session.run(prompt, "As far as it got", "length");
  wait(10);
  assert.deepEqual([(await reply).status, (await reply).body.text], [200, "As far as it got"]);
});

test("a run that ends on a tool is a success only if the host says that nobody stopped it", async (t) => {
  const { session, post, wait } = await startBridge(t);
  const endings: [() => unknown, string | undefined][] = [
    [() => session.emit("agent_settled", { aborted: false }), undefined],
    [() => session.emit("agent_settled", { aborted: true }), "PRIME_AGENT_TURN_ABORTED"],
    [() => wait(10), "PRIME_AGENT_TURN_ABORTED"],
  ];
  for (const [end, code] of endings) {
    const { reply, prompt } = await post();
    await session.run(prompt, "Working.", "toolUse");
    await end();
    assert.equal((await reply).body.code, code);
  }
});

test("silence lets the caller go, while the turn keeps the session", async (t) => {
  const { session, client, post, wait } = await startBridge(t);
  const { reply, prompt } = await post();
  await session.startRun(prompt);
  await session.startAnswer("Half");
  wait(14 * MINUTE);
  await session.update("thinking_delta", "still here");
  wait(14 * MINUTE);
  await session.update("text_delta", " way");
  wait(15 * MINUTE);
  const { status, body } = await reply;
  assert.deepEqual([status, body.timedOut, body.code, body.text], [504, true, undefined, "Half way"]);
  assert.deepEqual([(await client.health()).turnState, session.aborts], ["running", 0]);
  await session.answer("Late");
  await session.endRun();
  assert.deepEqual([(await client.health()).busy, session.warnings], [false, []]);
});

test("a long tool call is no timeout, until the turn's own limit aborts the run", async (t) => {
  const { session, client, post, wait } = await startBridge(t);
  const { reply, prompt } = await post();
  await session.startRun(prompt);
  await session.answer("Working.", "toolUse");
  await session.emit("tool_execution_start");
  wait(55 * MINUTE - 1);
  assert.equal(session.aborts, 0);
  wait(MINUTE);
  const { status, body } = await reply;
  assert.deepEqual([status, body.code, body.timedOut, session.aborts], [503, "PRIME_AGENT_TURN_TIMEOUT", false, 1]);
  assert.equal((await client.health()).busy, true);
  await session.endRun("aborted");
  assert.equal((await client.health()).busy, false);
});

test("a prompt waits behind a local turn, and its time limit does not abort that turn", async (t) => {
  const { session, post, wait } = await startBridge(t);
  const { reply } = await post();
  await session.startRun("Typed");
  wait(55 * MINUTE);
  assert.deepEqual([(await reply).body.code, session.aborts], ["PRIME_AGENT_TURN_TIMEOUT", 0]);
});

test("a prompt that the host drops or refuses fails, and frees the session", async (t) => {
  const { host, client, post, wait } = await startBridge(t);
  const dropped = await post();
  wait(10);
  assert.equal((await dropped.reply).body.code, "PRIME_AGENT_DELIVERY_FAILED");
  host.sendUserMessage = () => assert.fail("sk-secret");
  const refused = await client.call("POST", "/send", { text: "Hello", correlationId: "c2" });
  assert.deepEqual([refused.body.code, refused.raw.includes("sk-secret")], ["PRIME_AGENT_DELIVERY_FAILED", false]);
  assert.equal((await client.health()).busy, false);
});

test("an interrupt that surfaces as a provider error is still an abort", async (t) => {
  const { session, post, wait } = await startBridge(t);
  const { reply, prompt } = await post();
  const run = new AbortController();
  session.signal = run.signal;
  await session.startRun(prompt);
  run.abort();
  session.signal = undefined;
  await session.answer("", "error", { errorMessage: "This operation was aborted" });
  await session.endRun("error");
  wait(10);
  assert.equal((await reply).body.code, "PRIME_AGENT_TURN_ABORTED");
});

test("a stream is kept alive while the model sends nothing but thinking", async (t) => {
  const { session, post, wait } = await startBridge(t);
  const { reply, prompt } = await post("/stream");
  await session.startRun(prompt);
  await session.update("thinking_delta", "private");
  wait(30);
  await session.answer("Done");
  await session.endRun();
  assert.match((await reply).raw, /^: open\n\n: keepalive\n\n: keepalive\n\ndata: /);
});
