// Whether the host has work in hand. Its own `isIdle()` is not enough: on Prime Agent it is true while a prompt is
// being prepared, between retries and during compaction, and no event tells when one of those has come to nothing.

import type { Context } from "../host.ts";

export class Activity {
  private readonly context: Context;
  private expectedUntil = 0;
  private windingDown = false;

  constructor(context: Context) {
    this.context = context;
  }

  get atRest(): boolean {
    return this.context.isIdle() && Date.now() >= this.expectedUntil;
  }

  get acceptsPrompt(): boolean {
    return this.windingDown || this.atRest;
  }

  /** Count the host as working until `reset`, or for this long at most. */
  expectWork(seconds: number): void {
    this.windingDown = false;
    this.expectedUntil = Date.now() + seconds * 1000;
  }

  /** pi is not idle until every extension has seen the end of a run, yet a caller with its answer may go on at once. */
  windDown(): void {
    this.windingDown = true;
  }

  reset(): void {
    this.expectWork(0);
  }
}
