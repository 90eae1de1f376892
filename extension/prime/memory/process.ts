// The Python runtime of one session, in a child process. It starts again if it dies, and never keeps the agent alive.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { adapter, parseObject, readText, releaseDir } from "../config.ts";

const ENTRY = "main.py";
const PAUSE_AFTER_FAILED_START_MS = 60_000;
const PYTHON_EXCEPTION = 1;

interface Request {
  line: string;
  wasRepeated: boolean;
  settle(reply: { result?: unknown; error?: string }): void;
}

/** For health, as the loader does. It can share no code with a release, which may be what fails. */
function noteLoad(folder: string, failure?: string): void {
  const file = join(folder, "failed-to-load.memory@prime");
  try {
    if (failure) writeFileSync(file, failure, { mode: 0o600 });
    else rmSync(file, { force: true });
  } catch {
    // The release has been deleted, or the disk is full.
  }
}

export class MemoryProcess {
  /** Why the last start failed, if it did. */
  failure: string | undefined;
  private child: ChildProcessWithoutNullStreams | undefined;
  private readonly requests = new Map<number, Request>();
  private readonly session: string[];
  private lastId = 0;
  private notBefore = 0;
  private isClosed = false;

  constructor(cwd: string, transcript = "") {
    this.session = [join(adapter.stateDir, "dkg.json"), cwd, transcript];
  }

  /** Undefined if no answer comes in time. The request is carried out all the same. */
  call<Result>(method: string, args: object, patienceMs: number): Promise<Result | undefined> {
    const child = this.start();
    if (!child) return Promise.resolve(undefined);
    const id = ++this.lastId;
    const line = `${JSON.stringify({ id, method, arguments: args })}\n`;
    child.stdin.write(line);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(resolve, patienceMs);
      const settle: Request["settle"] = ({ result, error }) => {
        clearTimeout(timer);
        this.requests.delete(id);
        if (error) reject(new Error(error));
        else resolve(result as Result);
      };
      this.requests.set(id, { line, wasRepeated: false, settle });
    });
  }

  /** The running process, if there can be one. */
  start(): ChildProcessWithoutNullStreams | undefined {
    if (this.child || this.isClosed || performance.now() < this.notBefore) return this.child;
    // A second upgrade deletes our release, and a removal every release.
    const current = join(releaseDir, "..", readText(join(releaseDir, "../../current")).trim());
    const folder = [releaseDir, current].find((path) => existsSync(join(path, ENTRY)));
    if (!folder || !existsSync(adapter.stateDir)) return undefined;
    // Detached, so that Ctrl-C in the terminal does not reach it. It ends when its input does.
    const command = [join(folder, "run-python.sh"), join(folder, ENTRY), "_prime-session", ...this.session];
    const child = spawn("/bin/sh", command, { detached: true });
    this.child = child;
    this.watch(child, folder);
    return child;
  }

  /** Gives the process a moment to send what is queued. */
  async close(patienceMs: number): Promise<void> {
    const { child } = this;
    this.isClosed = true;
    if (!child) return;
    child.stdin.end();
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, patienceMs);
      child.on("close", () => resolve(clearTimeout(timer)));
    });
  }

  private watch(child: ChildProcessWithoutNullStreams, folder: string): void {
    let [output, complaint, isReady] = ["", "", false];
    child.on("error", (error) => (complaint = error.message)).unref();
    child.on("close", (status) => {
      const failure = isReady ? undefined : complaint.trim().split("\n").at(-1) || "It did not start.";
      if (failure && status === PYTHON_EXCEPTION) noteLoad(folder, failure);
      this.ended(failure);
    });
    for (const stream of [child.stdin, child.stdout, child.stderr]) (stream as Socket).on("error", () => {}).unref();
    child.stderr.setEncoding("utf8").on("data", (text) => (complaint = (complaint + text).slice(-1000)));
    child.stdout.setEncoding("utf8").on("data", (text) => {
      const lines = (output + text).split("\n");
      output = lines.pop() ?? "";
      for (const reply of lines.map(parseObject)) {
        if (reply.ready === true) noteLoad(folder);
        isReady ||= reply.ready === true;
        this.requests.get(reply.id as number)?.settle(reply);
      }
    });
  }

  /** Each request gets a second try, and no third: it may be what the process died of. */
  private ended(startFailure: string | undefined): void {
    this.child = undefined;
    this.failure = startFailure;
    if (startFailure) this.notBefore = performance.now() + PAUSE_AFTER_FAILED_START_MS;
    for (const request of this.requests.values()) {
      const child = request.wasRepeated ? undefined : this.start();
      if (child) child.stdin.write(request.line);
      else request.settle(request.wasRepeated ? { error: "The memory process died twice over one request." } : {});
      request.wasRepeated = true;
    }
  }
}
