// Who may call the bridge, and what a prompt must look like.

import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isObject, readTokens } from "../config.ts";

const MAX_BODY_BYTES = 1_000_000;
const LOOPBACK = /^(localhost|\[::1\]|127(\.\d+){3})$/;

export interface Prompt {
  text: string;
  correlationId: string;
}

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function authorize({ headers }: IncomingMessage): void {
  // A web page can reach loopback, directly or by rebinding its own name to it.
  if (headers.origin !== undefined || !isLoopback(headers.host)) {
    throw new Refusal(403, "The bridge takes no request with an Origin, or with a Host that is not loopback.");
  }
  const tokens = readTokens();
  if (tokens.length === 0) throw new Refusal(503, "The bridge has no token. Run the dkg.fleet.prime playbook.");
  const presented = digest(String(headers["x-dkg-bridge-token"] ?? ""));
  if (!tokens.some((token) => timingSafeEqual(digest(token), presented))) {
    throw new Refusal(401, "The x-dkg-bridge-token header is missing or wrong.");
  }
}

export async function readPrompt(request: IncomingMessage, ownSessionId: string): Promise<Prompt> {
  const body = parseJson(await readBody(request));
  if (!isObject(body)) throw new Refusal(400, "The body must be a JSON object, in UTF-8.");
  const { text, correlationId, sessionId } = body;
  if (typeof text !== "string" || !text.trim()) throw new Refusal(400, "text must be a string that is not blank.");
  if (typeof correlationId !== "string" || !correlationId) {
    throw new Refusal(400, "correlationId must be a string that is not empty.");
  }
  if ((sessionId ?? ownSessionId) !== ownSessionId) {
    throw new Refusal(409, "sessionId names another session. Read the descriptors again.");
  }
  return { text: text.trim(), correlationId };
}

function isLoopback(host = ""): boolean {
  const url = `http://${host}`;
  return URL.canParse(url) && LOOPBACK.test(new URL(url).hostname);
}

/** Digests are of one length, which timingSafeEqual needs and tokens are not. */
function digest(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}

/** The rest of an oversized body is read and dropped: closing the socket could cost the caller our answer. */
function readBody(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = () => reject(new Refusal(413, `The body must be at most ${MAX_BODY_BYTES} bytes.`));
    const chunks: Buffer[] = [];
    let size = 0;
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) refuse();
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) refuse();
      else chunks.push(chunk);
    });
    request.on("end", () => resolve(Buffer.concat(chunks)));
    request.on("error", () => reject(new Refusal(400, "The body was cut short.")));
  });
}

function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    return undefined;
  }
}
