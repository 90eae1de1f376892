// The HTTP side of one session's bridge. None of it keeps the agent's process alive.

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { guarded } from "../guard.ts";
import type { Context } from "../host.ts";
import type { Conversation } from "./conversation.ts";
import { jsonReply, sendJson, streamReply } from "./reply.ts";
import { authorize, Refusal, readPrompt } from "./request.ts";

const RETRY_AFTER_SECONDS = 5;
const FLUSH_MS = 250;

export interface Server {
  url: string;
  close(): Promise<void>;
}

export async function serve(context: Context, conversation: Conversation): Promise<Server> {
  const sessionId = context.sessionManager.getSessionId();

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    authorize(request);
    const target = `${request.method} ${request.url?.split("?")[0]}`;
    if (target === "GET /health") {
      return sendJson(response, 200, { ok: true, sessionId, pid: process.pid, ...conversation.status });
    }
    if (target !== "POST /send" && target !== "POST /stream") {
      throw new Refusal(404, "The routes are GET /health, POST /send and POST /stream.");
    }
    const prompt = await readPrompt(request, sessionId);
    if (!server.listening) throw new Refusal(503, "The session has ended.");
    if (conversation.busy) {
      return sendJson(response, 429, { error: "The session is busy with a turn.", retryAfter: RETRY_AFTER_SECONDS });
    }
    const openReply = target === "POST /send" ? jsonReply : streamReply;
    conversation.submit(prompt, openReply(response, { correlationId: prompt.correlationId, sessionId }));
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.on("error", () => response.destroy());
    try {
      await route(request, response);
    } catch (error) {
      if (error instanceof Refusal) return sendJson(response, error.status, { error: error.message });
      sendJson(response, 500, { error: "The bridge failed. The Prime Agent session shows the details." });
      throw error;
    }
  }

  const server = createServer((request, response) => guarded(context, () => answer(request, response)));
  server.on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1"), "listening");
  // From here on an error is one failed accept, as when the process is out of descriptors. The listener lives on.
  server.on("error", () => {}).unref();

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Answers that are on their way get a moment to leave. */
    async close() {
      const deadline = setTimeout(() => server.closeAllConnections(), FLUSH_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(deadline);
    },
  };
}
