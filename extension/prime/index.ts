// The entry of a release. Its folder may be deleted while sessions run, so every import here and below is static.

import { registerBridge } from "./bridge/index.ts";
import { adapter } from "./config.ts";
import type { Host } from "./host.ts";
import { registerMemory } from "./memory/index.ts";

export default function activate(host: Host, stateDir: string): void {
  adapter.stateDir = stateDir;
  registerMemory(host, registerBridge(host));
}
