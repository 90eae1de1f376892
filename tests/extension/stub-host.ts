// A host that emits the events a test tells it to, with Prime Agent's habits: idle between retries, no agent_settled.

import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";
import { pathToFileURL } from "node:url";
import type { Command, Context, Events, Handler, Host, Message } from "../../extension/prime/host.ts";
import { Client } from "./client.ts";
import { paths, readJson } from "./installation.ts";

export class StubHost implements Host {
  readonly handlers: [string, Handler<never>][] = [];
  readonly commands = new Map<string, Command>();
  readonly entries: object[] = [];
  private readonly sent: string[] = [];
  private onSent = () => {};
  /** Adds to the transcript of the session that emitted last. */
  record: (entry: object) => void = () => {};

  on<Name extends keyof Events>(name: Name, handler: Handler<Name>): void {
    this.handlers.push([name, handler]);
  }

  sendUserMessage(text: string, options: { deliverAs: string }): void {
    if (options.deliverAs !== "followUp") throw new Error("A prompt must be a follow-up");
    this.sent.push(text);
    this.onSent();
  }

  appendEntry(customType: string, data: object): void {
    this.entries.push({ customType, data });
    this.record({ type: "custom", customType, data });
  }

  registerCommand(name: string, command: Command): void {
    this.commands.set(name, command);
  }

  async nextPrompt(): Promise<string> {
    if (this.sent.length === 0) await new Promise<void>((resolve) => (this.onSent = resolve));
    return this.sent.shift() as string;
  }
}

export class StubSession implements Context {
  readonly host: StubHost;
  readonly sessionManager: Context["sessionManager"];
  readonly warnings: string[] = [];
  readonly ui = { notify: (message: string) => void this.warnings.push(message) };
  readonly cwd = paths.home;
  readonly hasUI = false;
  name: string | undefined;
  signal: AbortSignal | undefined;
  idle = true;
  aborts = 0;
  private readonly transcript = join(paths.home, "transcripts", `${randomUUID()}.jsonl`);

  constructor(host: StubHost, id: string, rlmDepth: number) {
    this.host = host;
    this.sessionManager = {
      getSessionId: () => id,
      getSessionName: () => this.name,
      getSessionFile: () => this.transcript,
      getEntries: () => host.entries,
      getHeader: () => ({ rlmDepth }),
    };
  }

  isIdle = () => this.idle;
  abort = () => void this.aborts++;

  get descriptorPath(): string {
    return join(paths.sessions, `${this.sessionManager.getSessionId()}.json`);
  }

  /** The last result that a handler gave. */
  async emit(name: keyof Events, event: object = {}): Promise<unknown> {
    let result: unknown;
    this.host.record = (entry) => this.record(entry);
    for (const [handled, handler] of this.host.handlers) {
      // As in the host, each context handler gets the messages that the last one returned.
      const current = name === "context" ? { ...event, ...(result as object) } : event;
      if (handled === name) result = (await handler(current as never, this)) ?? result;
    }
    if (name === "message_end") this.record({ type: "message", ...event });
    return result;
  }

  /** In the format's first version, whose entries need no links. */
  private record(entry: object): void {
    const header = { type: "session", version: 1, id: this.sessionManager.getSessionId(), cwd: this.cwd };
    const timestamp = new Date().toISOString();
    mkdirSync(dirname(this.transcript), { recursive: true });
    for (const one of existsSync(this.transcript) ? [entry] : [header, entry]) {
      appendFileSync(this.transcript, `${JSON.stringify({ timestamp, ...one })}\n`);
    }
  }

  /** Start a run: with a prompt, or without one as a retry does. */
  async startRun(prompt?: string): Promise<Message | undefined> {
    if (prompt) await this.emit("before_agent_start", { prompt });
    this.idle = false;
    await this.emit("agent_start");
    return prompt ? this.add(message("user", prompt)) : undefined;
  }

  async add(added: Message): Promise<Message> {
    await this.emit("message_start", { message: added });
    await this.emit("message_end", { message: added });
    return added;
  }

  async startAnswer(text: string): Promise<void> {
    await this.emit("message_start", { message: message("assistant", "") });
    await this.update("text_delta", text);
  }

  async update(type: string, delta: string): Promise<void> {
    await this.emit("message_update", { assistantMessageEvent: { type, delta } });
  }

  async answer(text: string, stopReason = "stop", fields: Partial<Message> = {}): Promise<void> {
    await this.startAnswer(text);
    await this.emit("message_end", { message: { ...message("assistant", text), stopReason, ...fields } });
  }

  async endRun(stopReason = "stop"): Promise<void> {
    this.idle = true;
    await this.emit("agent_end", { messages: [{ role: "assistant", stopReason }] });
  }

  /** A whole run with one answer. */
  async run(prompt: string | undefined, text: string, stopReason = "stop", fields?: Partial<Message>): Promise<void> {
    await this.startRun(prompt);
    await this.answer(text, stopReason, fields);
    await this.endRun(stopReason);
  }
}

export function message(role: string, text: string): Message {
  return { role, content: [{ type: "text", text }] };
}

export async function loadExtension(): Promise<StubHost> {
  const host = new StubHost();
  await (await import(pathToFileURL(paths.entry).href)).default(host);
  return host;
}

export async function startSession(t: TestContext, host: StubHost, id = "session-1", depth = 0): Promise<StubSession> {
  const session = new StubSession(host, id, depth);
  await session.emit("session_start");
  t.after(() => session.emit("session_shutdown"));
  return session;
}

/** A session with its bridge open, on a clock that moves only by `wait`. */
export async function startBridge(t: TestContext, given?: StubHost) {
  t.mock.timers.enable({ apis: ["setInterval", "Date"], now: Date.now() });
  const host = given ?? (await loadExtension());
  const session = await startSession(t, host);
  const client = new Client(readJson(session.descriptorPath).bridgeUrl);
  return {
    host,
    session,
    client,
    wait(seconds: number) {
      for (let second = 0; second < seconds; second++) t.mock.timers.tick(1000);
    },
    /** Post a prompt and wait until the host has it. */
    async post(path = "/send", text = "Hello") {
      const reply = client.call("POST", path, { text, correlationId: "c1" });
      const refused = reply.then(({ raw }) => Promise.reject(new Error(`Refused: ${raw}`)));
      return { reply, prompt: await Promise.race([host.nextPrompt(), refused]) };
    },
  };
}
