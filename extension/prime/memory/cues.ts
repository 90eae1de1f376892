// The messages of a request for which memory may have something: prompts, a compaction's summary, failed commands.

import { type Message, textOf } from "../host.ts";

const END_OF_AN_OUTPUT = 100_000;

export interface Cues {
  /** Each with what the memory process gets of it. */
  found: Map<Message, object>;
  /** How many of the last ones the model has not yet answered. */
  fresh: number;
}

export function cuesIn(messages: Message[], brief: (prompt: Message) => object): Cues {
  const answered = messages.findLastIndex(({ role }) => role === "assistant");
  const commands = new Map<string | undefined, unknown>();
  const cues: Cues = { found: new Map(), fresh: 0 };
  // It stands first, but is the last to be made. A turn may go on after it with no further prompt.
  const summary = messages.find(({ role }) => role === "compactionSummary");
  const isSummaryFresh = (summary?.timestamp ?? 0) > (messages[answered]?.timestamp ?? 0);
  if (summary && !isSummaryFresh) cues.found.set(summary, brief(summary));
  for (const [place, message] of messages.entries()) {
    const { role, timestamp, toolCallId, content } = message;
    for (const block of Array.isArray(content) ? content : []) {
      if (block.type === "toolCall") commands.set(block.id, block.arguments?.command ?? block.arguments?.code);
    }
    const command = commands.get(toolCallId);
    const hasFailed = message.isError || message.details?.status === "error";
    if (role === "user") cues.found.set(message, brief(message));
    // A pipe or a further command hides a failure from the exit code.
    else if (command && (hasFailed || /[|;\n]/.test(String(command)))) {
      const fresh = place > answered ? { command, hasFailed, content: textOf(message).slice(-END_OF_AN_OUTPUT) } : {};
      cues.found.set(message, { role, timestamp, toolCallId, ...fresh });
    } else continue;
    if (place > answered) cues.fresh += 1;
  }
  if (summary && isSummaryFresh) return { found: cues.found.set(summary, brief(summary)), fresh: cues.fresh + 1 };
  return cues;
}

/** A fix goes at the end of its command's output, since a provider takes nothing between a call and its result. */
export function withBlock(message: Message, block: string | null | undefined): Message[] {
  if (!block) return [message];
  const { toolCallId, timestamp, content } = message;
  if (!toolCallId) return [{ role: "custom", customType: "dkg.recall", timestamp, content: block }, message];
  return [{ ...message, content: [...(Array.isArray(content) ? content : []), { type: "text", text: `\n${block}` }] }];
}
