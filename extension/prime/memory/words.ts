// Text as search terms. extension/dkg_tools/words.py is its twin; tests/vectors/recall.json holds both.

export const STOP_WORDS = `
a about after again all also am an and any are as at be because been before being but by can could did do does doing
don for from get give had has have how i if in into is it its just keep ll m many me much my of on or our please re s
should so some t than that the their them then there these they this those to too us ve was we were what when where
which while who why will with would you your
`;

/** A question's word before the colon also finds the rest of its line. After the colon are examples, which do not. */
export const RELATED_WORDS = `
database db: postgres postgresql mysql mariadb sqlite mongodb redis dynamodb cassandra clickhouse
language: python typescript javascript rust java kotlin ruby golang swift php
framework: react vue angular svelte django flask fastapi rails spring
cloud: aws gcp azure
os: linux macos windows ubuntu debian ios android
editor ide: vim neovim emacs vscode intellij
shell: bash zsh fish powershell
queue broker: kafka rabbitmq nats sqs
ci pipeline: jenkins buildkite circleci
monitoring metrics: prometheus grafana datadog
kubernetes k8s
postgres postgresql
production prod
development dev
environment env
repository repo
configuration config settings
documentation docs readme
dependency library package
authentication auth login sso
credential secret password token
certificate cert tls ssl
pr pull
review reviewer approve approval
own owner maintain maintainer responsible
deploy release ship rollout
error exception failure fail crash reject
incident outage postmortem
delete remove drop purge
retention retain kept expire
limit maximum max quota
big large larger size
parallel concurrent concurrency
send sent
write written wrote
build built
run ran
prefer like favorite favourite
cost price budget
`;

const STOP = new Set(STOP_WORDS.trim().split(/\s+/));
const UNSPACED = "\\u3040-\\u30ff\\u3400-\\u9fff";
// Chinese and Japanese put no space between words, so there each pair of characters counts as one.
const WORD = new RegExp(`(?:(?![${UNSPACED}])[\\p{L}\\p{N}])+|(?=([${UNSPACED}]{2}))`, "gu");
const HYPHENATED = /(?<![a-z])[a-z]+(?:-[a-z]+)+/g;
const ENDINGS = ["ing|ed|(?<!s)s", "ment|ion|ly", "[eiy]{1,3}", "(?<=([a-z]))\\2"].map(
  (ending) => new RegExp(`(?<=...)(${ending})$`, "u"),
);
const MOST_STEMS_KEPT = 50_000;

const stems = new Map<string, string>();
let related: Map<string, string[]> | undefined;

export function terms(text: string): string[] {
  const lower = text.toLowerCase();
  const words = Array.from(lower.matchAll(WORD), ([word, pair]) => pair ?? word);
  const compounds = (lower.match(HYPHENATED) ?? []).map((compound) => compound.replaceAll("-", ""));
  return [...words, ...compounds].filter((word) => !STOP.has(word)).map(stem);
}

/** Always a prefix of the word, so that the node can find a term's words without knowing these rules. */
function stem(word: string): string {
  const found = stems.get(word) ?? ENDINGS.reduce((rest, ending) => rest.replace(ending, ""), word);
  if (stems.size < MOST_STEMS_KEPT) stems.set(word, found);
  return found;
}

export function relatedTerms(term: string): string[] {
  // On first use, which keeps it out of the agent's start.
  related ??= new Map(
    RELATED_WORDS.split("\n").flatMap((line) => terms(line.replace(/:.*/, "")).map((head) => [head, terms(line)])),
  );
  return (related.get(term) ?? []).filter((other) => other !== term);
}
