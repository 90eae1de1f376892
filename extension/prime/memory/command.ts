// /dkg <query>: search memory. The result is shown to the developer, and never reaches the model or the history.

import { readConfig } from "../config.ts";
import { NodeClient } from "./client.ts";
import { Question } from "./question.ts";
import { type Recalled, Recollection } from "./recall.ts";

const TIMEOUT_MS = 10_000;

export async function search(query: string): Promise<string> {
  const question = new Question(query);
  if (question.terms.size === 0) return "Say what to look for, as in: /dkg staging database";
  const node = new NodeClient(readConfig(), AbortSignal.timeout(TIMEOUT_MS));
  const recollection = new Recollection(question);
  try {
    await recollection.findFacts(node);
    await recollection.findTurns(node);
  } catch (error) {
    return `Cannot search memory: ${(error as Error).message}. Check the node with \`dkg status\`.`;
  }
  return recollection.items().map(line).join("\n") || "Nothing in memory matches.";
}

function line(item: Recalled): string {
  const text = "fact" in item ? item.fact : `${item.date} you: ${item.user} / agent: ${item.agent}`;
  return `- ${text.replace(/\p{Cc}/gu, " ")}`; // stored text must not steer the terminal
}
