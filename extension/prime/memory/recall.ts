// Finding facts and past turns. extension/dkg_tools/recall.py is its twin, and facts.py there explains the format.

import type { NodeClient, Row } from "./client.ts";
import { type Question, sum } from "./question.ts";
import { terms } from "./words.ts";

const NAMESPACE = "urn:dkg-fleet:v1:";
const REMOVED = `${NAMESPACE}removed`;
const UPSTREAM = "urn:hermes:content";
const [DEFAULT_GRAPH, DEFAULT_ASSET] = ["agent-context", "memory"];
// A message with its reply. One that the node has not linked to another stands alone.
const TURNS = `?s <http://schema.org/text> ?said ; <http://schema.org/author> ?by ; <http://schema.org/dateCreated> ?date
FILTER NOT EXISTS { ?s <http://dkg.io/ontology/replyTo> ?prompt }
OPTIONAL { ?answer <http://dkg.io/ontology/replyTo> ?s ; <http://schema.org/text> ?reply }
BIND(IF(?by = <urn:dkg:chat:actor:user>, ?said, "") AS ?user)
BIND(COALESCE(?reply, IF(?by = <urn:dkg:chat:actor:user>, "", ?said)) AS ?agent)
BIND(CONCAT(?user, " ", ?agent) AS ?text)`;

const RECALLED_FACTS = 5;
const RECALLED_TURNS = 3;
const FACT_LENGTH = 500;
const SIDE_LENGTH = 250;
const SHORTLIST = 200;
const ECHO_TERMS = 3;

type Fact = Row<"s" | "text">;
type Turn = Row<"date" | "user" | "agent">;
export type Recalled = { fact: string } | Turn;

/** What memory holds about one question. It is filled in steps, so that a deadline keeps what came in time. */
export class Recollection {
  private readonly question: Question;
  private facts: Fact[] = [];
  private turns: Turn[] = [];
  private removed: Fact[] = [];

  constructor(question: Question) {
    this.question = question;
  }

  async findFacts(node: NodeClient): Promise<void> {
    const isFact = `?p IN (<${NAMESPACE}memory>, <${NAMESPACE}user>, <${UPSTREAM}>)`;
    const rows = await this.readMemory(node, `${isFact} && ${this.question.sparqlFilter}`);
    const age = ({ s }: Fact) => (s.startsWith(NAMESPACE) ? s : "");
    const stated = rows
      .filter(({ p }) => p !== REMOVED)
      .map(({ s, p, text }) => ({ s, text: p === UPSTREAM ? text.replace(/^\[(memory|user)\]\n/, "") : text }))
      .sort((a, b) => compare(age(b), age(a)) || compare(b.text, a.text));
    const distinct = new Map(this.inForce(stated).map((fact) => [fact.text, fact]));
    this.facts = this.question.rank([...distinct.values()], ({ text }) => text).slice(0, RECALLED_FACTS);
  }

  /** Only after `findFacts`, which learns what was removed. Leaves out the prompts that the model can already see. */
  async findTurns(node: NodeClient, visiblePrompts = new Set<string>()): Promise<void> {
    const { question } = this;
    // Turns can run to megabytes, so the node ranks them roughly and sends only the best.
    const where = `${TURNS} FILTER(${question.sparqlFilter}) BIND(${question.sparqlCoverage} AS ?coverage)`;
    const order = `ORDER BY DESC(?coverage) STRLEN(?text) LIMIT ${SHORTLIST}`;
    const sparql = `SELECT ?date ?user ?agent WHERE { ${where} } ${order}`;
    const rows = await node.select<keyof Turn>(sparql, "agent-context", "chat-turns");
    const unseen = rows.filter(({ user }) => !visiblePrompts.has(user)).sort((a, b) => compare(b.date, a.date));
    this.turns = question.rank(unseen, turnText);
  }

  async learnRemovals(node: NodeClient): Promise<void> {
    await this.readMemory(node, "false");
  }

  /** Facts first, then past turns. */
  items(): Recalled[] {
    const { question } = this;
    const statements = this.removed.map(({ text }) => [...new Set(terms(text))]).filter(({ length }) => length > 0);
    const turns: Turn[] = [];
    for (const turn of this.turns) {
      const { date, user, agent } = turn;
      const clip = (side: string) => question.excerpt(side, SIDE_LENGTH);
      const shown = { date: date.slice(0, 10), user: clip(user), agent: clip(agent) };
      if (!echoes(turn, shown, statements) && turns.push(shown) === RECALLED_TURNS) break;
    }
    return [...this.inForce(this.facts).map(({ text }) => ({ fact: question.excerpt(text, FACT_LENGTH) })), ...turns];
  }

  private async readMemory(node: NodeClient, condition: string): Promise<Row<"s" | "p" | "text">[]> {
    const select = (graph: unknown, asset: unknown, wanted: string) => {
      const sparql = `SELECT ?s ?p ?text WHERE { ?s ?p ?text FILTER(?p = <${REMOVED}> || (${wanted})) }`;
      return node.select<"s" | "p" | "text">(sparql, graph, asset);
    };
    const [graph, asset] = [node.config.context_graph ?? DEFAULT_GRAPH, node.config.memory_assertion ?? DEFAULT_ASSET];
    const own = await select(graph, asset, condition);
    const isDefault = graph === DEFAULT_GRAPH && asset === DEFAULT_ASSET;
    const rows = isDefault ? own : own.concat(await select(DEFAULT_GRAPH, DEFAULT_ASSET, "false"));
    this.removed = rows.filter(({ p }) => p === REMOVED);
    return rows;
  }

  private inForce(facts: Fact[]): Fact[] {
    const subjects = new Set(this.removed.map(({ s }) => s));
    const texts = new Set(this.removed.map(({ text }) => loosely(text)));
    // Upstream's provider writes what it has read back again, under any agent's name.
    return facts.filter(({ s, text }) => !(s.startsWith(NAMESPACE) ? subjects.has(s) : texts.has(loosely(text))));
  }
}

/** Whether a turn, as shown, may repeat a removed fact in some wording. It errs towards forgetting. */
function echoes(whole: Turn, excerpt: Turn, statements: string[][]): boolean {
  const shown = new Set(terms(turnText(excerpt)));
  const touched = statements.filter((stated) => stated.some((term) => shown.has(term)));
  const said = touched.length > 0 ? new Set(terms(turnText(whole))) : shown;
  // A cut may leave just one word of a quotation. A number is often the whole point, so it counts twice.
  const weigh = (term: string) => (!shown.has(term) ? 0 : /^\p{L}+$/u.test(term) ? 1 : 2);
  return touched.some(
    (stated) =>
      stated.every((term) => said.has(term)) || sum(stated.map(weigh)) >= Math.min(ECHO_TERMS, stated.length / 2),
  );
}

function loosely(text: string): string {
  return text.toLowerCase().trim().replace(/\s+/g, " ");
}

function turnText({ user, agent }: Turn): string {
  return `${user} ${agent}`;
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
