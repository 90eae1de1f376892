// Turns on their way to the node, one file each. All sessions share the folder, and any of them may send any file:
// the node stores a turn once, however often it arrives. The format is schemas/prime-unsent-turn.schema.json.

import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isObject, type JsonObject, readObject, stateDir } from "../config.ts";
import { NodeClient, NodeRefusal } from "./client.ts";

const FORMAT_VERSION = 1;
const MOST_FILES = 5000;
const HOLD_MS = 600_000;
const SEND_TIMEOUT_MS = 30_000;
const FLUSH_MS = 1000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15_000;
const LONGEST_RETRY_AFTER_MS = 300_000;
const MOST_FAULTS_IN_A_PASS = 3;

const folder = join(dirname(stateDir), "dkg-unsent");

/** The body of the node's persist-turn call. */
export interface Turn {
  sessionId: string;
  turnId: string;
  userMessage: string;
  assistantReply: string;
  persistenceState: "stored" | "failed";
  failureReason?: string;
}

/** A held turn is safe from a kill but not yet sent, since a better version may replace it. */
export function enqueue(name: string, turn: Turn, { hold }: { hold: boolean }): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Two names, or a session that is just sending the held version would delete the final one.
  const held = join(folder, `${name}-held.json`);
  if (readdirSync(folder).length >= MOST_FILES && !existsSync(held)) {
    throw new Error(`this turn was not stored: ${MOST_FILES} are already waiting for the node in ${folder}.`);
  }
  const temporary = join(folder, `.${name}.tmp`);
  const record = { formatVersion: FORMAT_VERSION, ...(hold && { holdUntil: Date.now() + HOLD_MS }), turn };
  writeFileSync(temporary, `${JSON.stringify(record)}\n`, { mode: 0o600, flush: true });
  renameSync(temporary, hold ? held : join(folder, `${name}.json`));
  if (!hold) rmSync(held, { force: true });
}

/** Empties the queue in the background, for as long as its session lasts. */
export class Sender {
  private readonly settings: () => JsonObject | undefined;
  private readonly closed = new AbortController();
  private readonly faulty = new Set<string>();
  private passes = Promise.resolve();
  private isPassDue = false;
  private isToldToWait = false;
  private retryMs = FIRST_RETRY_MS;
  private timer: NodeJS.Timeout | undefined;
  private request: AbortController | undefined;

  /** `settings` gives dkg.json, or undefined while nothing may be sent. */
  constructor(settings: () => JsonObject | undefined) {
    this.settings = settings;
  }

  wake(): void {
    if (this.isPassDue) return;
    this.isPassDue = true;
    this.passes = this.passes.then(() => this.sendAll()).catch((error) => this.retryLater(error));
  }

  /** What is not sent within a moment waits for another session. */
  async close(): Promise<void> {
    await Promise.race([this.passes, sleep(FLUSH_MS, undefined, { signal: this.closed.signal })]);
    this.closed.abort();
    this.request?.abort();
    clearTimeout(this.timer);
  }

  private async sendAll(): Promise<void> {
    this.isPassDue = false;
    if (this.isToldToWait) return;
    let faults = 0;
    // Turns that the node has tripped over go last, so that they block no others.
    for (const path of waiting().sort((a, b) => Number(this.faulty.has(a)) - Number(this.faulty.has(b)))) {
      const config = this.settings();
      if (!config || this.closed.signal.aborted) return;
      await this.send(path, config).catch((error) => {
        if (!(error instanceof NodeRefusal && error.status === 500)) throw error;
        this.faulty.add(path);
        if (++faults === MOST_FAULTS_IN_A_PASS) throw error;
      });
    }
    if (waiting().length > 0) this.retryLater();
    else this.retryMs = FIRST_RETRY_MS;
  }

  private async send(path: string, config: JsonObject): Promise<void> {
    const { formatVersion = FORMAT_VERSION, holdUntil, turn } = readObject(path);
    if (formatVersion !== FORMAT_VERSION || Number(holdUntil) > Date.now()) return;
    if (!isObject(turn)) return setAside(path);
    // Not AbortSignal.timeout, whose timer would outlive the request and the session.
    const request = new AbortController();
    const deadline = setTimeout(() => request.abort(), SEND_TIMEOUT_MS).unref();
    this.request = request;
    const node = new NodeClient(config, request.signal);
    try {
      if ((await node.call("/api/prime-agent-channel/persist-turn", turn)).ok === true) rmSync(path, { force: true });
    } catch (error) {
      if (!(error instanceof NodeRefusal && [400, 413].includes(error.status))) throw error;
      setAside(path);
    } finally {
      clearTimeout(deadline);
    }
  }

  private retryLater(error?: unknown): void {
    clearTimeout(this.timer);
    if (this.closed.signal.aborted) return;
    const asked = error instanceof NodeRefusal ? error.retryAfterSeconds * 1000 : 0;
    const retry = () => {
      this.isToldToWait = false;
      this.wake();
    };
    this.isToldToWait = asked > 0;
    this.timer = setTimeout(retry, Math.max(this.retryMs, Math.min(asked, LONGEST_RETRY_AFTER_MS))).unref();
    this.retryMs = Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
  }
}

/** Oldest first, as a name starts with the time of its prompt. */
function waiting(): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const turns = names.filter((name) => name.endsWith(".json") && !name.startsWith("."));
  return turns.sort().map((name) => join(folder, name));
}

/** The node will never take it. It is kept, unless another session has just sent it. */
function setAside(path: string): void {
  if (existsSync(path)) renameSync(path, `${path}.rejected`);
}
