// What the hooks have put into the store. No node is used: tests/runtime and tests/host have that part.

import { existsSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { installRuntime, paths, TOKEN, write } from "./installation.ts";

type Turn = Record<"id" | "prompt" | "reply" | "state", string> & { isHeld: number };

export function configure(keys: object = {}): void {
  write(paths.config, { use_node: false, dkg_home: paths.dkgHome, bridge_token: TOKEN, memory_mode: "hooks", ...keys });
}

export function installHooks(): void {
  installRuntime();
  configure();
}

/** Oldest first. */
export function turns(): Turn[] {
  if (!existsSync(paths.store)) return [];
  const columns = "turn_id AS id, text AS prompt, reply, details ->> 'state' AS state";
  const isHeld = "EXISTS (SELECT 1 FROM outbox WHERE entry = key AND due > 0) AS isHeld";
  const store = new DatabaseSync(paths.store, { timeout: 60_000 });
  try {
    if (!store.prepare("PRAGMA user_version").get()?.user_version) return [];
    return store.prepare(`SELECT ${columns}, ${isHeld} FROM entries ORDER BY date, number`).all() as Turn[];
  } finally {
    store.close();
  }
}

export async function until(condition: () => unknown): Promise<void> {
  const deadline = performance.now() + 60_000;
  while (!condition()) {
    if (performance.now() > deadline) throw new Error(`Still waiting for ${condition}`);
    await sleep(5);
  }
}
