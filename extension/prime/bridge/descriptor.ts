// The files in <state>/sessions/, by which the node finds a bridge. The folder is the installer's: it is never made
// here, so a session that outlives the adapter's removal leaves nothing behind.

import { randomUUID } from "node:crypto";
import { readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { adapter, readObject, release } from "../config.ts";

const sessionsDir = () => join(adapter.stateDir, "sessions");
const SESSION_ID = /^[A-Za-z0-9._:-]{1,200}$/;
const TEMPORARY_NAME = /^\..+\.(?<pid>\d+)\.[^.]+\.tmp$/;
/** A respawned session may have just renamed a live descriptor onto the path of a dead one. */
const PRUNE_AGE_MS = 30_000;

export class Descriptor {
  private readonly sessionId: string;
  private readonly bridgeUrl: string;
  private readonly path: string;
  private readonly startedAt = new Date().toISOString();
  private lastActiveAt = this.startedAt;

  constructor(sessionId: string, bridgeUrl: string) {
    if (!SESSION_ID.test(sessionId)) throw new Error("the node does not accept this session's id");
    this.sessionId = sessionId;
    this.bridgeUrl = bridgeUrl;
    this.path = join(sessionsDir(), `${sessionId}.json`);
  }

  /** Unaddressed chat goes to the session with the latest stamp. It is published by the next `write`. */
  stamp(): void {
    this.lastActiveAt = new Date().toISOString();
  }

  write(sessionName: string | undefined): void {
    const { sessionId, bridgeUrl, startedAt, lastActiveAt } = this;
    const { pid } = process;
    const name = sessionName ? { sessionName } : {};
    const content = { sessionId, bridgeUrl, pid, startedAt, lastActiveAt, ...name, release };
    const temporary = join(sessionsDir(), `.${sessionId}.${pid}.${randomUUID()}.tmp`);
    try {
      writeFileSync(temporary, `${JSON.stringify(content, null, 2)}\n`, { mode: 0o600, flag: "wx" });
      renameSync(temporary, this.path);
    } finally {
      rmSync(temporary, { force: true });
    }
  }

  /** Another process may have resumed the session since, and then the file is its own. */
  remove(): void {
    if (readObject(this.path).bridgeUrl === this.bridgeUrl) rmSync(this.path, { force: true });
  }
}

/** Delete the descriptors and temporary files that dead processes left. */
export function pruneDescriptors(): void {
  for (const name of readdirSync(sessionsDir())) {
    const path = join(sessionsDir(), name);
    const pid = name.endsWith(".json") ? readObject(path).pid : writerOf(name);
    if (typeof pid !== "number" || isAlive(pid)) continue;
    try {
      if (Date.now() - statSync(path).mtimeMs >= PRUNE_AGE_MS) rmSync(path);
    } catch {
      // The node and other sessions prune too.
    }
  }
}

function writerOf(name: string): number | undefined {
  const pid = TEMPORARY_NAME.exec(name)?.groups?.pid;
  return pid === undefined ? undefined : Number(pid);
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
