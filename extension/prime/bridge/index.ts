// Connects the host's events to the bridge of the session that they come from.

import { listen } from "../guard.ts";
import { type Context, type Events, type Host, isTopLevel } from "../host.ts";
import type { Prompt } from "./request.ts";
import { openSession, type Session } from "./session.ts";
import { tokenIn, untagged, withoutMarks } from "./tag.ts";
import { LIMITS } from "./turn.ts";

export interface Bridge {
  /**
   * The session's latest prompt, if it came through the bridge: from its `message_start` to the next prompt's, for
   * handlers registered after the bridge. Earlier, in `input` and `before_agent_start`, pass the text to `untagged`.
   */
  runningPrompt(context: Context): Prompt | undefined;
}

export function registerBridge(host: Host): Bridge {
  // By session id, since a sub-agent may share this instance with its parent.
  const sessions = new Map<string, Session>();
  let startFailure: string | undefined;
  const idOf = (context: Context) => context.sessionManager.getSessionId();
  const sessionOf = (context: Context) => sessions.get(idOf(context));

  function on<Name extends keyof Events>(name: Name, handler: (session: Session, event: Events[Name]) => void): void {
    listen(host, name, (event, context) => {
      const session = sessionOf(context);
      if (session) handler(session, event);
    });
  }

  async function close(context: Context): Promise<void> {
    const session = sessionOf(context);
    sessions.delete(idOf(context));
    await session?.close();
  }

  // Not in the factory: Prime Agent's terminal client runs that too, and has no session.
  listen(host, "session_start", async (_event, context) => {
    await close(context);
    try {
      if (isTopLevel(context)) sessions.set(idOf(context), await openSession(host, context));
    } catch (error) {
      startFailure = `Chat from the DKG node is off for this session. ${error}`;
    }
  });
  // Prime Agent shows nothing that is said while a session starts.
  listen(host, "agent_start", (_event, context) => {
    if (startFailure) context.ui.notify(startFailure, "warning");
    startFailure = undefined;
  });
  listen(host, "session_shutdown", (_event, context) => close(context));

  listen(host, "input", ({ text, source }, context) => {
    const token = tokenIn(text);
    if (!token) return undefined;
    // An interrupt puts queued prompts back in the editor. One that the developer then sends is theirs.
    if (source !== "extension") return { action: "transform", text: untagged(text) };
    // Otherwise it has expired on its way here, or the host has handed it to the wrong session.
    return sessionOf(context)?.conversation.isPending(token) ? undefined : { action: "handled" };
  });
  listen(host, "context", (event, context) => {
    sessionOf(context)?.conversation.modelRequested(event);
    return { messages: withoutMarks(event.messages) };
  });

  on("session_info_changed", (session) => session.republish({ active: false }));
  on("session_before_compact", ({ conversation }, event) => conversation.compactionStarted(event));
  on("session_compact", ({ conversation }) => conversation.activity.reset());
  on("session_compact_failed", ({ conversation }) => conversation.activity.reset());
  on("before_agent_start", ({ conversation }) => conversation.activity.expectWork(LIMITS.rest));
  on("agent_start", (session) => {
    session.conversation.activity.reset();
    session.republish({ active: true });
  });
  on("message_start", ({ conversation }, event) => conversation.messageStarted(event));
  on("message_update", ({ conversation }, event) => conversation.messageUpdated(event));
  on("message_end", ({ conversation }, event) => conversation.messageEnded(event));
  on("tool_execution_start", ({ conversation }) => conversation.feed({ type: "toolStarted" }));
  on("agent_end", ({ conversation }, event) => conversation.runEnded(event));
  on("agent_settled", ({ conversation }, event) => conversation.settled(event));

  return { runningPrompt: (context) => sessionOf(context)?.conversation.runningPrompt };
}
