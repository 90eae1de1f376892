// The hooks' side of tests/vectors/masking.json and turns.json, which prime_history passes too.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { masked } from "../../extension/prime/memory/mask.ts";
import { readJson } from "./installation.ts";
import { loadExtension, message, startSession } from "./stub-host.ts";
import { StubNode, until } from "./stub-node.ts";

type Text = string | (string | [string, number])[];

const casesOf = (name: string) => readJson(join(import.meta.dirname, `../vectors/${name}.json`)).cases;

function joined(text: Text): string {
  if (typeof text === "string") return text;
  return text.map((piece) => (typeof piece === "string" ? piece : piece[0].repeat(piece[1]))).join("");
}

test("credentials are masked as the vectors say", () => {
  for (const { name, text, secrets = [], masked: expected } of casesOf("masking")) {
    assert.equal(masked(joined(text), secrets), joined(expected), name);
  }
});

for (const { name, messages, turns } of casesOf("turns")) {
  test(`turns: ${name}`, async (t) => {
    const node = await StubNode.start(t);
    const session = await startSession(t, await loadExtension());
    for (const { role, text, ...fields } of messages) {
      if (session.idle) await session.startRun();
      await session.add({ ...message(role, joined(text)), ...fields });
      if (role === "assistant" && fields.stopReason !== "toolUse") await session.endRun(fields.stopReason);
    }
    await until(() => node.turns.length >= turns.length);
    const expected = turns.map((turn: { userMessage: Text; assistantReply: Text }) => ({
      ...turn,
      sessionId: "session-1",
      userMessage: joined(turn.userMessage),
      assistantReply: joined(turn.assistantReply),
    }));
    assert.deepEqual(node.turns, expected);
  });
}
