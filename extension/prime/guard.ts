// An uncaught exception or an unhandled rejection ends the agent's process, so every way into our code is guarded.

import type { Context, Events, Handler, Host } from "./host.ts";

/** Run `work`. A failure becomes a warning to the developer, and the result undefined. */
export async function guarded<Result>(context: Context, work: () => Result): Promise<Awaited<Result> | undefined> {
  try {
    return await work();
  } catch (error) {
    try {
      context.ui.notify(`DKG adapter: ${error}`, "warning");
    } catch {
      // The context of a session that has ended throws, and nobody is left to tell.
    }
    return undefined;
  }
}

/** `host.on`, guarded. */
export function listen<Name extends keyof Events>(host: Host, name: Name, handler: Handler<Name>): void {
  host.on(name, (event, context) => guarded(context, () => handler(event, context)));
}
