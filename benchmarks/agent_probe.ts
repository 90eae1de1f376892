// The yardstick for benchmarks/agent.py: an extension that does nothing until it is asked to reload or to count.

import { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function probe(pi: ExtensionAPI): void {
  pi.registerCommand("again", { handler: (_arguments, context) => context.reload() });
  pi.registerCommand("census", { handler: async (_arguments, { ui }) => ui.notify(JSON.stringify(await census())) });
}

/** What survives a full collection. Unlike a list of active handles, this sees timers that are unref'd. */
async function census(): Promise<object> {
  const { queryObjects } = process.getBuiltinModule("node:v8");
  const timer = setTimeout(() => {});
  clearTimeout(timer);
  // Finalizers run some time after a collection, and hold spent timers until then.
  for (let round = 0; round < 3; round++) {
    queryObjects(Socket);
    await sleep(100);
  }
  const counts = { sockets: queryObjects(Socket), timers: queryObjects(timer.constructor) };
  const { heapUsed, external } = process.memoryUsage();
  return { ...counts, kilobytes: Math.round((heapUsed + external) / 1000) };
}
