// One bridge turn, from admission to verdict, as a state machine. It has no clock and knows no host: time and the
// session's doings reach it as events.
//
//   queued --> answering --> answered     the model has finished; the end of the run makes it a success
//               |  ^  |
//               |  |  +----> working      tools run, for as long as they need; then answering again
//               v  |
//            faltering                    the message failed or was cut off; the host may try again

import { FAILURES, type Failure } from "./failures.ts";

/** In seconds. `rest` is just over the 8 s that Prime Agent, giving no sign, waits before its last retry. */
export const LIMITS = { rest: 10, silence: 15 * 60, turn: 55 * 60 };

export type Phase = "queued" | "answering" | "working" | "answered" | "faltering" | "over";

export type TurnEvent =
  | { type: "begun" } // our prompt entered the conversation
  | { type: "messageStarted" }
  | { type: "streamed"; text?: string } // without text: thinking or a tool call
  | { type: "messageEnded"; text: string; stopReason?: string; failure?: Failure }
  | { type: "toolStarted" }
  | { type: "displaced" } // somebody else's prompt entered the conversation
  | { type: "notified" } // a message from the host or an extension did, such as a sub-agent's reply
  | { type: "runEnded"; aborted: boolean }
  | { type: "settled"; aborted: boolean }
  | { type: "tick"; hostAtRest: boolean } // a second has passed
  | { type: "failed"; failure: Failure };

export interface TurnOutput {
  delta(text: string): void;
  /** Called exactly once. */
  verdict(text: string, failure?: Failure): void;
  abortRun(): void;
  /** We have given up on a run that the host may yet take up again. */
  abandonRun(): void;
}

const SEPARATOR = "\n\n";

export class Turn {
  phase: Phase = "queued";
  private readonly output: TurnOutput;
  private readonly seconds = { rest: 0, silence: 0, turn: 0 };
  private readonly earlierMessages: string[] = [];
  private message = "";
  private failure: Failure | undefined;
  private hasStreamed = false;
  private hasVerdict = false;

  constructor(output: TurnOutput) {
    this.output = output;
  }

  handle(event: TurnEvent): void {
    if (this.phase === "over") return;
    if (event.type === "tick") this.phase = this.afterTick(event.hostAtRest);
    else if (event.type === "failed") this.phase = this.end(event.failure);
    else if (this.phase !== "queued" || event.type === "begun") {
      this.seconds.rest = this.seconds.silence = 0;
      this.phase = this.after(event);
    }
  }

  private after(event: Exclude<TurnEvent, { type: "tick" | "failed" }>): Phase {
    switch (event.type) {
      case "begun":
        return "answering";
      case "messageStarted":
        // A retry starts its message over.
        if (this.phase !== "faltering") this.earlierMessages.push(this.message);
        this.message = "";
        return "answering";
      case "streamed":
        if (event.text) this.stream(event.text);
        return "answering";
      case "messageEnded":
        this.message = event.text || this.message;
        this.failure = event.failure;
        if (event.failure || event.stopReason === "length") return "faltering";
        return event.stopReason === "toolUse" ? "working" : "answered";
      case "toolStarted":
        return "working";
      case "displaced":
        return this.conclude();
      case "notified":
        // Work in progress takes the message in. After the last word, it starts a turn of its own.
        return this.isUnfinished() ? this.phase : this.conclude();
      case "runEnded":
        if (this.phase === "answered") return this.end();
        return event.aborted || this.failure === FAILURES.aborted ? this.end(FAILURES.aborted) : this.phase;
      case "settled":
        if (event.aborted) return this.end(FAILURES.aborted);
        // A tool may end the run by design.
        return this.phase === "working" ? this.end() : this.conclude();
    }
  }

  private afterTick(hostAtRest: boolean): Phase {
    const { seconds, phase } = this;
    seconds.turn += 1;
    seconds.rest = hostAtRest ? seconds.rest + 1 : 0;
    seconds.silence = phase === "queued" || phase === "working" ? 0 : seconds.silence + 1;

    if (seconds.rest >= LIMITS.rest) {
      if (phase === "queued") return this.end(FAILURES.undelivered);
      if (phase !== "answered") this.output.abandonRun();
      return this.conclude();
    }
    if (seconds.turn >= LIMITS.turn) {
      this.phase = this.end(FAILURES.tooLong);
      // While we are queued, the run is somebody else's.
      if (phase !== "queued") this.output.abortRun();
    } else if (seconds.silence >= LIMITS.silence) {
      // Only the caller is let go. The turn keeps the session until it ends or reaches its own limit.
      this.giveVerdict(FAILURES.silent);
    }
    return this.phase;
  }

  private stream(text: string): void {
    const separator = this.hasStreamed && !this.message ? SEPARATOR : "";
    this.hasStreamed = true;
    this.message += text;
    if (!this.hasVerdict) this.output.delta(separator + text);
  }

  private isUnfinished(): boolean {
    return this.phase === "answering" || this.phase === "working";
  }

  /** Nothing more will come for this turn: judge it as it stands. */
  private conclude(): Phase {
    return this.end(this.isUnfinished() ? FAILURES.aborted : this.failure);
  }

  private end(failure?: Failure): Phase {
    this.giveVerdict(failure);
    return "over";
  }

  private giveVerdict(failure?: Failure): void {
    if (this.hasVerdict) return;
    this.hasVerdict = true;
    this.output.verdict([...this.earlierMessages, this.message].filter(Boolean).join(SEPARATOR), failure);
  }
}
