// Installed by dkg.fleet. This is the path that settings.json names; an upgrade replaces the file with one rename.
// An extension that fails to load stops the agent from starting, so no failure of a release may leave this file.

type Context = { ui: { notify(message: string, level: "warning"): void } };
type Host = { on(event: "session_start", handler: (event: unknown, context: Context) => void): void };

const ENTRY = "../releases/__RELEASE__/index.ts";

// Imported once, not in the factory: pi runs the factory again for a new session, perhaps after this release is deleted.
const release = import(ENTRY);
await release.catch(() => {});

export default async function load(host: Host): Promise<void> {
  try {
    await (await release).default(host);
  } catch (error) {
    const message = `The DKG adapter did not load; run the dkg.fleet.prime playbook again. ${error}`;
    host.on("session_start", (_event, context) => context.ui.notify(message, "warning"));
  }
}
