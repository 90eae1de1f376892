// Connects the host's events to the memory of the session that they come from.

import type { Bridge } from "../bridge/index.ts";
import { type JsonObject, readConfig } from "../config.ts";
import { guarded, listen } from "../guard.ts";
import { type Context, type Events, type Host, isTopLevel, type Message } from "../host.ts";
import { search } from "./command.ts";
import { enqueue, Sender } from "./queue.ts";
import { OpenTurn, promptId } from "./recorder.ts";
import { Reminder } from "./reminder.ts";

const NODE_ID = /^[A-Za-z0-9._:-]{1,200}$/;

interface Session {
  reminder: Reminder;
  sender: Sender;
  turn?: OpenTurn;
}

/** dkg.json, unless the hooks are off or the adapter has been removed. */
function hookSettings(): JsonObject | undefined {
  const config = readConfig();
  return config.memory_mode === "hooks" ? config : undefined;
}

/** Queue the open turn: for good, or held while a retry may still mend it. */
function save(session: Session, { hold } = { hold: false }): void {
  const open = session.turn;
  if (!hold) session.turn = undefined;
  const turn = open?.toTurn();
  if (!open || !turn || !hookSettings()) return;
  try {
    enqueue(open.name, turn, { hold });
  } finally {
    session.sender.wake();
  }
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

  function open(prompt: Message, context: Context): OpenTurn {
    // The node stores a turn from its UI under the correlation id. With the same id, ours is no second copy.
    const turnId = bridge.runningPrompt(context)?.correlationId ?? "";
    if (!NODE_ID.test(turnId)) return new OpenTurn(prompt, idOf(context), promptId(prompt));
    host.appendEntry("dkg.turn-id", { formatVersion: 1, promptId: promptId(prompt), turnId });
    return new OpenTurn(prompt, idOf(context), turnId);
  }

  listen(host, "session_start", (_event, context) => {
    if (!isTopLevel(context) || sessions.has(idOf(context))) return;
    const sender = new Sender(hookSettings);
    sessions.set(idOf(context), { sender, reminder: new Reminder() });
    sender.wake();
  });
  on("session_shutdown", async (session, _event, context) => {
    sessions.delete(idOf(context));
    session.turn?.interrupted();
    await guarded(context, () => save(session));
    await session.sender.close();
  });

  // Not before_agent_start: pi skips that for a queued prompt, and what it adds stays in the history.
  on("context", async ({ reminder }, event) => {
    const config = hookSettings();
    const messages = config && (await reminder.addTo(event.messages, config));
    return messages && { messages };
  });

  on("message_end", async (session, { message }, context) => {
    if (message.role === "assistant") session.turn?.answered(message);
    if (message.role !== "user") return;
    await guarded(context, () => save(session));
    if (hookSettings()) session.turn = open(message, context);
  });
  on("agent_end", (session) => save(session, { hold: session.turn?.mayBeRetried ?? false }));
  on("agent_settled", (session) => save(session));

  host.registerCommand("dkg", {
    description: "Search the memory on this machine's DKG node",
    handler: (query, context) => guarded(context, async () => context.ui.notify(await search(query), "info")),
  });
}
