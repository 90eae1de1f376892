// No event of the host says whose prompt is running, so ours carry a random token as far as the start of their turn.
// In front, it also keeps Prime Agent from reading a prompt such as "/goal" as a command.

import { type Message, textOf } from "../host.ts";

const OUR_TAG = /\u2063dkg-fleet-turn:([0-9a-f-]{36})\u2063/;
// A resumed session may hold the tags and the hidden markers of OriginTrail's adapter.
const ANY_TAG = /\u2063dkg-(?:fleet|bridge)-turn:[0-9a-f-]{36}\u2063/g;
const UPSTREAM_MARKER = "dkg.bridge.turn-owner";

export function tagged(text: string, token: string): string {
  return `\u2063dkg-fleet-turn:${token}\u2063${text}`;
}

/** The token anywhere in a prompt: another extension may have put words before it. */
export function tokenIn(text: string): string | undefined {
  return OUR_TAG.exec(text)?.[1];
}

export function untagged(text: string): string {
  return text.replace(ANY_TAG, "");
}

/** In place, as the host goes on to show and store this very object. */
export function removeTags(message: Message): void {
  if (!textOf(message).includes("\u2063")) return;
  if (typeof message.content === "string") message.content = untagged(message.content);
  else for (const block of message.content ?? []) if (block.text) block.text = untagged(block.text);
}

/** The messages as the model should see them. */
export function withoutMarks(messages: Message[]): Message[] {
  for (const message of messages) if (message.role === "user") removeTags(message);
  return messages.filter((message) => message.customType !== UPSTREAM_MARKER);
}
