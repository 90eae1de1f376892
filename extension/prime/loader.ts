// Installed by dkg.fleet. This is the path that settings.json names; an upgrade replaces the file with one rename.
// An extension that fails to load stops the agent from starting, so no failure of a release may leave this file.

import { rmSync, writeFileSync } from "node:fs";

type Context = { ui: { notify(message: string, level: "warning"): void } };
type Host = { on(event: "agent_start", handler: (event: unknown, context: Context) => void): void };

const ENTRY = "../releases/__RELEASE__/index.ts";

// Imported once, not in the factory: pi runs the factory again for a new session, perhaps after this release is deleted.
const release = import(ENTRY);
await release.catch(() => {});

/** For health, which reports the file while it is there. */
function note(failure?: string): void {
  try {
    const fileOf = (part: string) => new URL(`failed-to-load.${part}`, new URL(ENTRY, import.meta.url));
    if (failure) writeFileSync(fileOf("extension"), failure, { mode: 0o600 });
    else for (const part of ["extension", "loader"]) rmSync(fileOf(part), { force: true });
  } catch {
    // The release has been deleted, or the disk is full.
  }
}

export default async function load(host: Host): Promise<void> {
  try {
    await (await release).default(host);
    note();
  } catch (error) {
    note(`${error}`);
    // At the first run, because Prime Agent shows nothing that is said while a session starts.
    let warned = false;
    host.on("agent_start", (_event, { ui }) => {
      if (!warned) ui.notify(`The DKG adapter did not load. Run the dkg.fleet.prime playbook. ${error}`, "warning");
      warned = true;
    });
  }
}
