// Makes one turn of each prompt, however many model calls, retries and compactions it takes.

import { createHash } from "node:crypto";
import { readSecrets } from "../config.ts";
import { type Message, textOf } from "../host.ts";
import { masked } from "./mask.ts";
import type { Turn } from "./queue.ts";

/** Characters; at six bytes each they still fit the node's limit for one literal. */
const LONGEST_TEXT = 8000;

/** Made only of what the transcript keeps, so that an import of it arrives at the same id. */
export function promptId(prompt: Message): string {
  return `${prompt.timestamp ?? 0}-${createHash("sha256").update(textOf(prompt)).digest("hex").slice(0, 16)}`;
}

/** A prompt, and the answer that it has had so far. */
export class OpenTurn {
  readonly name: string;
  private readonly ids: { sessionId: string; turnId: string };
  private readonly prompt: string;
  private readonly replies: string[] = [];
  private stopReason: string | undefined;

  constructor(prompt: Message, sessionId: string, turnId: string) {
    this.name = `${promptId(prompt)}-${encodeURIComponent(sessionId)}`;
    this.ids = { sessionId, turnId };
    this.prompt = textOf(prompt);
  }

  /** The host may yet retry, and Prime Agent does not say whether it will. */
  get mayBeRetried(): boolean {
    return this.stopReason === "error";
  }

  answered(message: Message): void {
    this.stopReason = message.stopReason;
    const text = textOf(message).trim();
    // A retry says it all again, so the part before an error does not count.
    if (text && !this.mayBeRetried) this.replies.push(text);
  }

  interrupted(): void {
    if (this.stopReason === undefined || this.stopReason === "toolUse") this.stopReason = "aborted";
  }

  /** Undefined for a prompt that was called off before a word of its answer. */
  toTurn(): Turn | undefined {
    if (this.stopReason === "aborted" && this.replies.length === 0) return undefined;
    const failed = this.stopReason === "aborted" || this.stopReason === "error";
    const secrets = readSecrets();
    return {
      ...this.ids,
      // The node refuses a blank prompt, which an image alone would be.
      userMessage: this.prompt.trim() ? shortened(masked(this.prompt, secrets)) : "(no text)",
      assistantReply: shortened(masked(this.replies.join("\n\n"), secrets)),
      ...(failed ? { persistenceState: "failed", failureReason: this.stopReason } : { persistenceState: "stored" }),
    };
  }
}

function shortened(text: string): string {
  const half = LONGEST_TEXT / 2;
  const kept = text.length > LONGEST_TEXT ? `${text.slice(0, half)}\n[...]\n${text.slice(-half)}` : text;
  return Buffer.from(kept).toString(); // replaces half of a surrogate pair, which the node cannot store
}
