// The extension's recall for tests/support/tools.py: reads {config, prompts} and prints {items, ms} for each prompt.

import { json } from "node:stream/consumers";
import type { JsonObject } from "../../extension/prime/config.ts";
import { NodeClient } from "../../extension/prime/memory/client.ts";
import { Question } from "../../extension/prime/memory/question.ts";
import { Recollection } from "../../extension/prime/memory/recall.ts";

const { config, prompts } = (await json(process.stdin)) as { config: JsonObject; prompts: string[] };
for (const prompt of prompts) {
  const start = performance.now();
  const node = new NodeClient(config, AbortSignal.timeout(60_000));
  const question = new Question(prompt);
  const recollection = new Recollection(question);
  if (question.terms.size > 0) {
    await recollection.findFacts(node);
    await recollection.findTurns(node);
  }
  console.log(JSON.stringify({ items: recollection.items(), ms: performance.now() - start }));
}
