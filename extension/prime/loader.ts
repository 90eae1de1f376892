// Installed by dkg.fleet. This is the path that settings.json names. It loads the account's current release.
// An extension that fails to load stops the agent from starting, so no failure of a release may leave this file.

import { existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

type Context = { ui: { notify(message: string, level: "warning"): void } };
type Host = { on(event: "agent_start", handler: (event: unknown, context: Context) => void): void };

// Setup fills in the account's data folder: from here, which holds when the home is moved, and as an absolute path.
const DATA_FOLDERS = ["__DATA__"];
const here = dirname(fileURLToPath(import.meta.url));
let releaseDir: string | undefined;

async function importRelease() {
  const folders = DATA_FOLDERS.map((folder) => resolve(realpathSync(here), folder));
  const data = folders.find((folder) => existsSync(join(folder, "current")));
  if (!data) throw new Error("This account has no release of dkg.fleet.");
  releaseDir = join(data, "releases", readFileSync(join(data, "current"), "utf8").trim());
  return await import(pathToFileURL(join(releaseDir, "prime", "index.ts")).href);
}

// Imported once, not in the factory: pi runs the factory again for a new session, perhaps after this release is deleted.
const release = importRelease();
await release.catch(() => {});

/** For health, which reports the file while it is there. */
function note(failure?: string): void {
  const folder = releaseDir;
  if (!folder) return;
  try {
    const fileOf = (part: string) => join(folder, `failed-to-load.${part}@prime`);
    if (failure) writeFileSync(fileOf("extension"), failure, { mode: 0o600 });
    else for (const part of ["extension", "loader"]) rmSync(fileOf(part), { force: true });
  } catch {
    // The release has been deleted, or the disk is full.
  }
}

export default async function load(host: Host): Promise<void> {
  try {
    await (await release).default(host, dirname(here));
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
