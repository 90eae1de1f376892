// Relevance: how well a text answers a question. extension/dkg_tools/question.py is its twin.

import { relatedTerms, terms } from "./words.ts";

const END_LENGTH = 2000;
const MOST_TERMS = 24;
const LONGEST_TERM = 40;
const RELATED_WEIGHT = 0.6;
const LENGTH_WEIGHT = 0.2;
const LEAD_IN_WORDS = 8;

export class Question {
  /** For each term of the question: that term, then those related to it. */
  private readonly topics: string[][];
  readonly terms: Set<string>;

  constructor(text: string) {
    // A long prompt says what it wants at the start or at the end.
    const ends = text.length > 2 * END_LENGTH ? `${text.slice(0, END_LENGTH)} ${text.slice(-END_LENGTH)}` : text;
    const asked = [...new Set(terms(ends))].filter((term) => term.length <= LONGEST_TERM);
    asked.splice(MOST_TERMS / 2, asked.length - MOST_TERMS);
    this.topics = asked.map((term) => [term, ...relatedTerms(term)]);
    this.terms = new Set(this.topics.flat());
  }

  /** Those that share a term, best first. BM25 without term counts: rare terms weigh more, long texts a little less. */
  rank<Item>(items: Item[], textOf: (item: Item) => string): Item[] {
    const documents = items
      .map((item) => {
        const words = terms(textOf(item));
        return { item, length: words.length, found: new Set(words.filter((word) => this.terms.has(word))), score: 0 };
      })
      .filter(({ found }) => found.size > 0);
    const usualLength = sum(documents.map(({ length }) => length)) / documents.length;
    const counts = new Map<string, number>();
    for (const { found } of documents) for (const term of found) counts.set(term, (counts.get(term) ?? 0) + 1);
    const rarity = (term: string) => Math.log(1 + documents.length / (counts.get(term) ?? 1));

    for (const document of documents) {
      const weigh = (term: string, index: number) =>
        document.found.has(term) ? rarity(term) * (index === 0 ? 1 : RELATED_WEIGHT) : 0;
      const weight = sum(this.topics.map((topic) => Math.max(...topic.map(weigh))));
      document.score = weight / (1 + LENGTH_WEIGHT * (document.length / usualLength - 1));
    }
    return documents.sort((a, b) => b.score - a.score).map(({ item }) => item);
  }

  /** The text on one line. If that is too long, the part around the first term of the question. */
  excerpt(text: string, limit: number): string {
    let words: string[] = text.match(/[^ \t\r\n]+/g) ?? [];
    if ([...words.join(" ")].length > limit) {
      const first = words.findIndex((word) => terms(word).some((term) => this.terms.has(term)));
      if (first > LEAD_IN_WORDS) words = ["...", ...words.slice(first - LEAD_IN_WORDS)];
    }
    const line = [...words.join(" ")];
    return (line.length <= limit ? line : [...line.slice(0, limit - 3), "..."]).join("");
  }

  /** True for each ?text that shares a term, and for a few more. */
  get sparqlFilter(): string {
    return mentions([...this.terms]);
  }

  /** How many of the question's terms ?text holds. */
  get sparqlCoverage(): string {
    return this.topics.map((topic) => `IF(${mentions(topic)}, 1, 0)`).join(" + ");
  }
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

/** Terms hold only letters and digits, so they cannot be syntax, in SPARQL or in the pattern. */
function mentions(anyOf: string[]): string {
  const starts = anyOf.map((term) => (/^[a-z0-9]+$/.test(term) ? `(^|[^a-z0-9])${[...term].join("-?")}` : term));
  return `REGEX(?text, "${starts.join("|")}", "i")`;
}
