// The node's HTTP API. It uses no proxy and follows no redirect, so the token goes to the node and nowhere else.

import { request as http, type IncomingMessage } from "node:http";
import { request as https } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type JsonObject, readObject, readText, readTokens, stateDir } from "../config.ts";

const DEFAULT_URL = "http://127.0.0.1:9200";

export type Row<Name extends string> = Record<Name, string>;

export class NodeRefusal extends Error {
  readonly status: number;
  readonly retryAfterSeconds: number;

  constructor({ statusCode = 0, headers }: IncomingMessage) {
    super(`the DKG node answered with HTTP ${statusCode}`);
    this.status = statusCode;
    this.retryAfterSeconds = Number(headers["retry-after"]) || 0;
  }
}

/** For one piece of work, which `signal` ends. */
export class NodeClient {
  readonly config: JsonObject;
  private readonly signal: AbortSignal;
  private agentAddress: unknown;

  constructor(config: JsonObject, signal: AbortSignal) {
    this.config = config;
    this.signal = signal;
  }

  /** A POST of `body`, or without one a GET. */
  async call(path: string, body?: object): Promise<JsonObject> {
    const [first = "", second] = new Set(readTokens(this.config).reverse());
    let [response, content] = await this.exchange(path, body, first);
    if (response.statusCode === 401 && second) [response, content] = await this.exchange(path, body, second);
    if (response.statusCode !== 200) throw new NodeRefusal(response);
    return JSON.parse(content);
  }

  /** The rows of a query on one asset in working memory, with each term as its text. */
  async select<Name extends string>(sparql: string, graph: unknown, asset: unknown): Promise<Row<Name>[]> {
    // Working memory is found only under this exact spelling; any other gives no rows and no error.
    this.agentAddress ??= (await this.call("/api/agent/identity")).agentAddress;
    const scope = { contextGraphId: graph, assertionName: asset, agentAddress: this.agentAddress };
    const { result } = await this.call("/api/query", { sparql, view: "working-memory", ...scope });
    const rows = (result as { bindings: Row<Name>[] }).bindings;
    for (const row of rows) for (const name in row) row[name as Name] = textOfTerm(row[name as Name]);
    return rows;
  }

  private async exchange(path: string, body: object | undefined, token: string): Promise<[IncomingMessage, string]> {
    const url = this.baseUrl() + path;
    const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
    const options = { method: body ? "POST" : "GET", headers, signal: this.signal, agent: false };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = (url.startsWith("https:") ? https : http)(url, options, resolve);
      request.on("error", reject).end(JSON.stringify(body));
    });
    return [response, await text(response)];
  }

  private baseUrl(): string {
    const { daemon_url, dkg_home } = this.config;
    if (typeof daemon_url === "string" && !isGuess(daemon_url)) return daemon_url.replace(/\/+$/, "");
    // A guessed port may be another user's node, which must not see our token.
    const port = typeof dkg_home === "string" ? readText(join(dkg_home, "api.port")).trim() : "";
    if (!/^\d+$/.test(port)) throw new Error("the DKG node is not running");
    return `http://127.0.0.1:${port}`;
  }
}

/** What setup recorded about this address. Where it recorded nothing, the default address is a guess. */
function isGuess(url: string): boolean {
  const { daemonUrl = url, daemonUrlGuessed } = readObject(join(stateDir, "setup-state.json"));
  return daemonUrl === url && typeof daemonUrlGuessed === "boolean" ? daemonUrlGuessed : url === DEFAULT_URL;
}

/** The node escapes a literal as JSON does, except that it leaves tabs and the like raw. */
function textOfTerm(term: string): string {
  if (!term.startsWith('"')) return term;
  const quoted = term.slice(0, term.lastIndexOf('"') + 1);
  return JSON.parse(quoted.replace(/[^ -\uffff]/g, (control) => JSON.stringify(control).slice(1, -1)));
}
