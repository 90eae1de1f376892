// Decides which of a session's events belong to the bridge's turn, and feeds them to it.
//
// Output is ours from the user message that carries our token to the next user message. Runs are no guide: on pi
// several prompts share one, and on both hosts a retry is a run of its own.

import { randomUUID } from "node:crypto";
import { guarded } from "../guard.ts";
import { type Context, type Events, type Host, type Message, textOf } from "../host.ts";
import { Activity } from "./activity.ts";
import { FAILURES, failureOf } from "./failures.ts";
import type { Reply } from "./reply.ts";
import type { Prompt } from "./request.ts";
import { removeTags, tagged, tokenIn } from "./tag.ts";
import { LIMITS, Turn, type TurnEvent } from "./turn.ts";

const COMPACTION_SECONDS = 180;
const WITHDRAWN = "(A message from the DKG node was withdrawn before it could run.)";

interface Pending {
  token: string;
  prompt: Prompt;
  reply: Reply;
  turn: Turn;
  clock: NodeJS.Timeout;
}

export class Conversation {
  /** The latest prompt in the conversation, if it came through the bridge. It outlasts the verdict. */
  runningPrompt: Prompt | undefined;
  readonly activity: Activity;
  private readonly host: Host;
  private readonly context: Context;
  private pending: Pending | undefined;
  private runSignal: AbortSignal | undefined;
  private localPromptUnanswered = false;
  private runAbandoned = false;
  private withdrawnToken: string | undefined;

  constructor(host: Host, context: Context) {
    this.host = host;
    this.context = context;
    this.activity = new Activity(context);
  }

  get busy(): boolean {
    return this.pending !== undefined || !this.activity.acceptsPrompt;
  }

  get status(): object {
    const { pending, busy } = this;
    if (!pending) return { busy };
    return { busy, turnState: pending.turn.phase === "queued" ? "queued" : "running", ...pending.reply.status };
  }

  isPending(token: string): boolean {
    return this.pending?.token === token;
  }

  submit(prompt: Prompt, reply: Reply): void {
    const token = randomUUID();
    const turn = new Turn({
      delta: (text) => reply.delta(text),
      verdict: (text, failure) => reply.finish(text, failure),
      abortRun: () => this.context.abort(),
      abandonRun: () => {
        this.runAbandoned = true;
      },
    });
    const tick = () => this.feed({ type: "tick", hostAtRest: this.activity.atRest });
    const clock = setInterval(() => guarded(this.context, tick), 1000).unref();
    this.pending = { token, prompt, reply, turn, clock };
    try {
      // Without deliverAs, a prompt that loses a race with a local one is dropped in silence.
      this.host.sendUserMessage(tagged(prompt.text, token), { deliverAs: "followUp" });
    } catch {
      this.feed({ type: "failed", failure: FAILURES.undelivered });
    }
  }

  feed(event: TurnEvent): void {
    const { pending } = this;
    try {
      pending?.turn.handle(event);
    } finally {
      if (pending?.turn.phase === "over") {
        clearInterval(pending.clock);
        this.pending = undefined;
      }
    }
  }

  compactionStarted({ signal }: Events["session_before_compact"]): void {
    this.activity.expectWork(COMPACTION_SECONDS);
    signal?.addEventListener("abort", () => this.activity.reset(), { once: true });
  }

  /** Prime Agent's message events can lag behind its model request; this one cannot. */
  modelRequested({ messages }: Events["context"]): void {
    const prompt = messages.findLast(({ role }) => role === "user");
    const token = prompt && tokenIn(textOf(prompt));
    if (token && !this.isPending(token)) this.withdraw(prompt, token);
  }

  messageStarted({ message }: Events["message_start"]): void {
    // The host forgets the signal as the run ends, which can be before we hear of that.
    this.runSignal = this.context.signal ?? this.runSignal;
    if (message.role === "assistant") {
      this.localPromptUnanswered = false;
      // No prompt since we reported a failure, so this is a late retry. Its tools must not run.
      if (this.runAbandoned) this.context.abort();
      this.runAbandoned = false;
      this.feed({ type: "messageStarted" });
    } else if (message.role === "user" || message.role === "custom") {
      this.runAbandoned = false;
      if (message.role === "user") this.promptStarted(message);
      else this.feed({ type: "notified" });
    }
  }

  messageUpdated({ assistantMessageEvent: { type, delta } }: Events["message_update"]): void {
    this.feed({ type: "streamed", text: type === "text_delta" ? delta : undefined });
  }

  messageEnded({ message }: Events["message_end"]): void {
    if (message.role !== "assistant") return;
    const { stopReason } = message;
    this.feed({ type: "messageEnded", text: textOf(message), stopReason, failure: failureOf(message) });
  }

  runEnded({ messages }: Events["agent_end"]): void {
    const phase = this.pending?.turn.phase;
    const isLocal = phase === undefined || phase === "queued";
    if (phase === "answered") this.activity.windDown();
    if (isLocal && messages.at(-1)?.stopReason === "error") this.activity.expectWork(LIMITS.rest);
    this.feed({ type: "runEnded", aborted: this.runSignal?.aborted ?? false });
    this.runSignal = undefined;
    this.localPromptUnanswered = false;
  }

  settled({ aborted = false }: Events["agent_settled"]): void {
    this.activity.reset();
    this.feed({ type: "settled", aborted });
  }

  private promptStarted(message: Message): void {
    const token = tokenIn(textOf(message));
    this.runningPrompt = token && this.isPending(token) ? this.pending?.prompt : undefined;
    if (this.runningPrompt) {
      removeTags(message);
      // A host that delivers its whole queue at once gives one answer to both prompts, and that is not ours to send.
      this.feed(this.localPromptUnanswered ? { type: "failed", failure: FAILURES.aborted } : { type: "begun" });
      return;
    }
    this.feed({ type: "displaced" });
    if (token) this.withdraw(message, token);
    else this.localPromptUnanswered = true;
  }

  /** The caller was told that this prompt failed, so it must not run now, nor be obeyed from the history later. */
  private withdraw(prompt: Message, token: string): void {
    prompt.content = [{ type: "text", text: WITHDRAWN }];
    if (this.withdrawnToken !== token) this.context.abort();
    this.withdrawnToken = token;
  }
}
