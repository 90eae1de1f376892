// Prime Agent says that a session has a UI even under `-p`. Only its daemon's file for this worker tells them apart.

import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { adapter, readObject } from "../config.ts";

/** A worker that ends with the client that started it serves `-p` or RPC. That of a terminal outlives its client. */
export function isHeadlessWorker(): boolean {
  const root = join(dirname(adapter.stateDir), "daemon-workers");
  if (!existsSync(root)) return false;
  return readdirSync(root, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .flatMap((daemon) => readdirSync(join(root, daemon.name)).map((name) => join(root, daemon.name, name)))
    .filter((path) => path.endsWith(".json"))
    .map(readObject)
    .some(({ pid, ownerClientId }) => pid === process.pid && ownerClientId !== undefined);
}
