// The bridge of one session: its conversation, its listener and its descriptor, opened and closed together.

import type { Context, Host } from "../host.ts";
import { Conversation } from "./conversation.ts";
import { Descriptor, pruneDescriptors } from "./descriptor.ts";
import { FAILURES } from "./failures.ts";
import { serve } from "./server.ts";

export interface Session {
  conversation: Conversation;
  /** Write the descriptor again, with the session's present name. */
  republish(options: { active: boolean }): void;
  close(): Promise<void>;
}

export async function openSession(host: Host, context: Context): Promise<Session> {
  const { sessionManager } = context;
  const conversation = new Conversation(host, context);
  const server = await serve(context, conversation);
  let descriptor: Descriptor;
  try {
    pruneDescriptors();
    descriptor = new Descriptor(sessionManager.getSessionId(), server.url);
    descriptor.write(sessionManager.getSessionName());
  } catch (error) {
    await server.close();
    throw error;
  }

  return {
    conversation,
    republish({ active }) {
      if (active) descriptor.stamp();
      try {
        descriptor.write(sessionManager.getSessionName());
      } catch (error) {
        // A missing folder means that the adapter was removed, which is no fault.
        if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      }
    },
    async close() {
      try {
        conversation.feed({ type: "failed", failure: FAILURES.shutdown });
        descriptor.remove();
      } finally {
        await server.close();
      }
    },
  };
}
