// Another extension in the same agent: it takes, rewrites or delays prompts on cue, and offers /again to reload.

import { existsSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function neighbour(pi: ExtensionAPI): void {
  pi.registerCommand("again", { handler: (_arguments, context) => context.reload() });

  pi.on("input", async ({ text, source }) => {
    if (text.includes("CONSUME")) return { action: "handled" };
    if (text.includes("REWRITE")) return { action: "transform", text: `Be brief. ${text}` };
    const gate = /WAIT FOR (\S+)/.exec(text)?.[1];
    if (gate && source === "extension") {
      writeFileSync(`${gate}.reached`, "");
      while (!existsSync(gate)) await setTimeout(10);
    }
    return undefined;
  });
}
