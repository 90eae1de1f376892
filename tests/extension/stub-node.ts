// Just enough of a node for the hooks to store turns in. It runs no SPARQL: tests/tools and tests/host use the full double.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { installRuntime, paths, TOKEN, write } from "./installation.ts";

type Turn = Record<"sessionId" | "turnId" | "userMessage" | "assistantReply" | "persistenceState", string>;

export class StubNode {
  url = "";
  requests = 0;
  readonly turns: Turn[] = [];
  /** A status to answer with, "hang", or undefined for the usual answer. */
  fault: (body: Turn) => number | "hang" | undefined = () => undefined;

  hangUp = () => {};

  /** A node that dkg.json points at, with the hooks on. */
  static async start(t: TestContext): Promise<StubNode> {
    installRuntime();
    const node = new StubNode();
    const server = createServer(async (request, response) => {
      const body = (request.method === "POST" ? await json(request).catch(() => ({})) : {}) as Turn;
      node.requests++;
      const status = request.headers.authorization === `Bearer ${TOKEN}` ? (node.fault(body) ?? 200) : 401;
      if (status === "hang") return;
      response.writeHead(status);
      response.end(JSON.stringify(status === 200 ? node.answer(body) : {}));
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    node.hangUp = () => server.closeAllConnections();
    t.after(node.hangUp);
    node.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    node.configure();
    return node;
  }

  configure(keys: object = {}): void {
    const config = { daemon_url: this.url, dkg_home: paths.dkgHome, bridge_token: TOKEN, memory_mode: "hooks" };
    write(paths.config, { ...config, ...keys });
  }

  private answer(body: Turn): object {
    if (body.turnId) this.turns.push(body);
    return { ok: true, exists: true, agentAddress: "0xAb", result: { bindings: [] } };
  }
}

export async function until(condition: () => unknown): Promise<void> {
  const deadline = performance.now() + 60_000;
  while (!condition()) {
    if (performance.now() > deadline) throw new Error(`Still waiting for ${condition}`);
    await sleep(5);
  }
}
