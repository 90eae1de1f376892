// The two shapes in which a turn's outcome goes to its caller. Writing to a caller that has left does nothing.

import type { ServerResponse } from "node:http";
import type { Failure } from "./failures.ts";

const KEEPALIVE_MS = 15_000;

interface Ids {
  correlationId: string;
  sessionId: string;
}

export interface Reply {
  /** What /health says about the caller. */
  readonly status: object;
  delta(text: string): void;
  finish(text: string, failure?: Failure): void;
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  const json = JSON.stringify(body);
  response.writeHead(status, {
    "Content-Type": "application/json; charset=utf-8",
    "Content-Length": Buffer.byteLength(json),
  });
  response.end(json);
}

export function jsonReply(response: ServerResponse, ids: Ids): Reply {
  return {
    status: {},
    delta() {},
    finish(text, failure) {
      if (!failure) return sendJson(response, 200, { text, ...ids });
      const { timedOut = false } = failure;
      sendJson(response, timedOut ? 504 : 503, { ...describe(failure), text, ...ids, timedOut });
    },
  };
}

export function streamReply(response: ServerResponse, ids: Ids): Reply {
  const { correlationId } = ids;
  const status: { clientConnected: boolean; clientDisconnectedAt?: string } = { clientConnected: true };
  const send = (frame: object) => response.write(`data: ${JSON.stringify(frame)}\n\n`);

  response.writeHead(200, {
    "Content-Type": "text/event-stream; charset=utf-8",
    "Cache-Control": "no-cache",
    "X-Accel-Buffering": "no",
    Connection: "keep-alive",
  });
  response.write(": open\n\n");
  const keepalive = setInterval(() => response.write(": keepalive\n\n"), KEEPALIVE_MS).unref();
  response.on("close", () => {
    clearInterval(keepalive);
    status.clientConnected = false;
    status.clientDisconnectedAt = new Date().toISOString();
  });

  return {
    status,
    delta: (text) => send({ type: "delta", text, correlationId }),
    finish(text, failure) {
      clearInterval(keepalive);
      if (failure) send({ type: "error", ...describe(failure), correlationId });
      send({ type: "final", text, ...ids, ...(failure && { timedOut: failure.timedOut ?? false }) });
      response.end();
    },
  };
}

function describe({ error, code }: Failure): object {
  // Never retryable: tools may have run already.
  return { error, code, source: "prime-agent-channel", retryable: false };
}
