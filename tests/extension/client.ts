import { once } from "node:events";
import { type ClientRequest, type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { TOKEN } from "./installation.ts";

export class Client {
  readonly url: string;

  constructor(url: string) {
    this.url = url;
  }

  open(method: string, path: string, headers: Record<string, string> = {}): ClientRequest {
    return request(this.url + path, { method, agent: false, headers: { "x-dkg-bridge-token": TOKEN, ...headers } });
  }

  call(method: string, path: string, body?: string | object, headers?: Record<string, string>) {
    const bytes = typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body;
    return replyTo(this.open(method, path, headers).end(bytes));
  }

  async statusWith(headers: Record<string, string>): Promise<number | undefined> {
    return (await this.call("GET", "/health", undefined, headers)).status;
  }

  async health() {
    return (await this.call("GET", "/health")).body;
  }
}

/** `body` is the parsed JSON, or the frames of a stream. */
export async function replyTo(sent: ClientRequest) {
  const [response] = (await once(sent, "response")) as [IncomingMessage];
  const raw = await text(response);
  const isStream = response.headers["content-type"]?.startsWith("text/event-stream");
  const body = JSON.parse(isStream ? `[${raw.match(/(?<=^data: )[^\n]*/gm)}]` : raw);
  return { status: response.statusCode, headers: response.headers, raw, body };
}
