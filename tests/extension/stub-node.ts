// Just enough of a node to time the hooks against. It runs no SPARQL: tests/tools and tests/host use the full double.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { setImmediate as yieldToIo } from "node:timers/promises";
import type { Turn } from "../../extension/prime/memory/queue.ts";
import { paths, TOKEN, write } from "./installation.ts";

type Body = Turn & { assertionName?: string };

export class StubNode {
  url = "";
  requests = 0;
  readonly turns: Turn[] = [];
  private readonly rows: object[] = [];
  /** A status to answer with, "hang", or undefined for the usual answer. */
  fault: (body: Body) => number | "hang" | undefined = () => undefined;

  hangUp = () => {};

  /** A node that dkg.json points at, with the hooks on. */
  static async start(t: TestContext): Promise<StubNode> {
    const node = new StubNode();
    const server = createServer(async (request, response) => {
      const body = (request.method === "POST" ? await json(request).catch(() => ({})) : {}) as Body;
      node.requests++;
      const status = request.headers.authorization === `Bearer ${TOKEN}` ? (node.fault(body) ?? 200) : 401;
      if (status === "hang") return;
      response.writeHead(status, status === 429 ? { "Retry-After": "60" } : {});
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

  state(text: string, predicate: "memory" | "removed" = "memory"): void {
    this.rows.push({ s: "urn:dkg-fleet:v1:fact:1", p: `urn:dkg-fleet:v1:${predicate}`, text: JSON.stringify(text) });
  }

  private answer(body: Body): object {
    if (body.turnId) this.turns.push(body);
    return { ok: true, agentAddress: "0xAb", result: { bindings: body.assertionName === "memory" ? this.rows : [] } };
  }
}

/** Works on a mocked clock too. */
export async function until(condition: () => unknown): Promise<void> {
  const deadline = performance.now() + 60_000;
  while (!condition()) {
    if (performance.now() > deadline) throw new Error(`Still waiting for ${condition}`);
    await yieldToIo();
  }
}
