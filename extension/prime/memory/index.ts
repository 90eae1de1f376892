// Tells each session's memory process when to recall, and when to read the transcript.
// What to recall, mask and store is decided there.

import type { Bridge } from "../bridge/index.ts";
import { guarded, listen } from "../guard.ts";
import { type Context, type Events, type Host, isTopLevel, type Message, textOf } from "../host.ts";
import { cuesIn, withBlock } from "./cues.ts";
import { isHeadlessWorker } from "./headless.ts";
import { MemoryProcess } from "./process.ts";

/** The process keeps shorter deadlines of its own. These are for one that is still starting, or has frozen. */
const PATIENCE_MS = { recall: 6000, store: 3000, close: 2000, command: 30_000 };

const MOST_PROMPTS = 8;

interface Session {
  memory: MemoryProcess;
  /** The latest prompts, which say what to look for in the transcript. */
  prompts: object[];
  wasWarned: boolean;
  /** An RPC client gets what we say, whereas `-p` drops it. */
  hasRpcClient?: boolean;
  /** The latest prompt as it was typed, and as the host then expanded it. */
  input?: { typed: string; expanded?: string };
}

/** Without images, which can be large. */
function brief(message: Message, { input }: Session): object {
  const { role, timestamp } = message;
  const content = textOf(message);
  return { role, timestamp, content, typed: content === input?.expanded ? input.typed : undefined };
}

/** After the bridge, whose tags must be gone by the time a prompt gets here. */
export function registerMemory(host: Host, bridge: Bridge): void {
  // By session id, since a sub-agent may share this instance with its parent.
  const sessions = new Map<string, Session>();
  const idOf = (context: Context) => context.sessionManager.getSessionId();

  function on<Name extends keyof Events>(
    name: Name,
    handler: (session: Session, event: Events[Name], context: Context) => unknown,
  ): void {
    listen(host, name, (event, context) => {
      const session = sessions.get(idOf(context));
      return session && handler(session, event, context);
    });
  }

  /** `after` says what has ended. The turn is on disk when this returns. */
  async function store(session: Session, context: Context, after: "run" | "turn" | "session"): Promise<void> {
    const { prompts, memory } = session;
    if (prompts.length > 0)
      await memory.call("store", { prompts, after, is_headless: !context.hasUI }, PATIENCE_MS.store);
  }

  async function openTurn(session: Session, prompt: Message, context: Context): Promise<void> {
    session.prompts = [...session.prompts, brief(prompt, session)].slice(-MOST_PROMPTS);
    const correlation_id = bridge.runningPrompt(context)?.correlationId;
    // An id that a caller gives twice names only its first prompt.
    if (!correlation_id || context.sessionManager.getEntries().some(({ data }) => data?.turnId === correlation_id))
      return;
    const request = { prompt: brief(prompt, session), correlation_id };
    const marker = await session.memory.call<{ customType: string; data: object }>("mark", request, PATIENCE_MS.store);
    if (marker) host.appendEntry(marker.customType, marker.data);
  }

  listen(host, "session_start", (_event, context) => {
    if (!isTopLevel(context) || sessions.has(idOf(context))) return;
    const memory = new MemoryProcess(context.cwd, context.sessionManager.getSessionFile());
    sessions.set(idOf(context), { memory, prompts: [], wasWarned: false });
    setImmediate(() => guarded(context, () => memory.start()));
  });

  on("session_shutdown", async (session, _event, context) => {
    sessions.delete(idOf(context));
    await guarded(context, () => store(session, context, "session"));
    await session.memory.close(PATIENCE_MS.close);
  });

  on("input", (session, { text, source }, context) => {
    session.hasRpcClient ||= source === "rpc";
    if (context.isIdle()) session.input = source !== "extension" && text.startsWith("/") ? { typed: text } : undefined;
  });

  on("before_agent_start", ({ input }, { prompt }) => {
    if (input) input.expanded ??= prompt;
  });

  // Prime Agent shows nothing that is said while a session starts. The turn does not wait for this.
  on("agent_start", ({ memory, hasRpcClient }, _event, context) => {
    const tell = async () => {
      if (!context.hasUI || (!hasRpcClient && isHeadlessWorker())) {
        await memory.call("notify_desktop", {}, PATIENCE_MS.command);
        return;
      }
      for (const notice of (await memory.call<string[]>("notices", {}, PATIENCE_MS.command)) ?? []) {
        context.ui.notify(notice, "info");
      }
    };
    void guarded(context, tell);
  });

  // Not before_agent_start: pi skips that for a queued prompt, and what it adds stays in the history.
  on("context", async (session, { messages }, context) => {
    const { memory } = session;
    const { found, fresh } = cuesIn(messages, (prompt) => brief(prompt, session));
    const request = { cues: [...found.values()], fresh };
    const blocks = await memory.call<(string | null)[]>("recall", request, PATIENCE_MS.recall);
    if (memory.failure && !session.wasWarned) {
      session.wasWarned = true;
      context.ui.notify(`DKG memory is off in this session; chat still works. ${memory.failure}`, "warning");
    }
    const blockOf = new Map([...found.keys()].map((message, place) => [message, blocks?.[place]]));
    return { messages: messages.flatMap((message) => withBlock(message, blockOf.get(message))) };
  });

  on("message_end", async (session, { message }, context) => {
    if (message.role !== "user") return;
    await Promise.all([guarded(context, () => store(session, context, "turn")), openTurn(session, message, context)]);
  });

  on("agent_end", (session, _event, context) => store(session, context, "run"));
  on("agent_settled", (session, _event, context) => store(session, context, "turn"));

  host.registerCommand("dkg", {
    description: "Search DKG memory, or: status, list, forget, pause, resume, exclude, include",
    handler: (text, context) =>
      guarded(context, async () => {
        const memory = sessions.get(idOf(context))?.memory;
        const answer = await memory?.call<string>("command", { text }, PATIENCE_MS.command);
        context.ui.notify(answer ?? `DKG memory is not running. ${memory?.failure ?? "Type /reload."}`, "info");
      }),
  });
}
