"""Finding facts, past turns and documents."""

from __future__ import annotations

import json
from collections.abc import Callable, Container, Iterator
from itertools import filterfalse, islice
from typing import TypeVar

from ..errors import DkgError
from ..node.client import Node
from ..settings import Settings
from ..text import Json
from . import facts
from .facts import Facts
from .question import Question
from .turns import TURNS
from .words import terms

RECALLED_FACTS, RECALLED_TURNS = 5, 3
FACT_LENGTH, SIDE_LENGTH = 500, 250
SHORTLIST = 200
ECHO_TERMS = 3
LAYERS = {"wm": ("working-memory", 1.0), "swm": ("shared-working-memory", 1.15), "vm": ("verifiable-memory", 1.3)}
TURN_WEIGHT = 0.5
"""A turn that merely asked the same question shares every term with it, and must not bury the answer."""

# A message with its reply. One that the node has not linked to another stands alone.
_TURNS = """?s <http://schema.org/text> ?said ; <http://schema.org/author> ?by ; <http://schema.org/dateCreated> ?date
FILTER NOT EXISTS { ?s <http://dkg.io/ontology/replyTo> ?prompt }
OPTIONAL { ?answer <http://dkg.io/ontology/replyTo> ?s ; <http://schema.org/text> ?reply }
BIND(IF(?by = <urn:dkg:chat:actor:user>, ?said, "") AS ?user)
BIND(COALESCE(?reply, IF(?by = <urn:dkg:chat:actor:user>, "", ?said)) AS ?agent)
BIND(CONCAT(?user, " ", ?agent) AS ?text)"""
_DOCUMENTS = f"""?s ?p ?text FILTER(isLiteral(?text) && !STRSTARTS(STR(?s), "urn:dkg:chat:")
&& !STRSTARTS(STR(?p), "{facts.NAMESPACE}") && ?p != <{facts.UPSTREAM}>)"""

Item = TypeVar("Item")


class Recollection:
    """The little that is worth showing a model about one prompt. It fills in steps, so a deadline keeps the facts."""

    def __init__(self, prompt: str) -> None:
        self.question = Question(prompt)
        self._facts: list[str] = []
        self._removed: list[str] = []
        self._turns: list[dict[str, str]] = []

    def find_facts(self, settings: Settings, node: Node) -> None:
        found, self._removed = Facts(settings, node).read(self.question.sparql_filter())
        texts = list(dict.fromkeys(fact.text for fact in found))
        self._facts = list(islice(_ranked(texts, self.question.scores(texts)), RECALLED_FACTS))

    def find_turns(self, node: Node, visible_prompts: Container[str] = ()) -> None:
        """Only after `find_facts`, which learns what was removed."""
        turns = [turn for turn in _turns(node, self.question) if turn["user"] not in visible_prompts]
        self._turns = list(_ranked(turns, self.question.scores(map(_turn_text, turns))))

    def items(self) -> list[dict[str, str]]:
        """Facts first, then past turns."""
        safe = filterfalse(_echo_test(self.question, self._removed), self._turns)
        past = (_show_turn(self.question, turn) for turn in islice(safe, RECALLED_TURNS))
        return [*({"fact": self.question.excerpt(text, FACT_LENGTH)} for text in self._facts), *past]


def recall(settings: Settings, node: Node, prompt: str) -> list[dict[str, str]]:
    recollection = Recollection(prompt)
    if recollection.question.terms:
        recollection.find_facts(settings, node)
        recollection.find_turns(node)
    return recollection.items()


def as_lines(items: list[dict[str, str]]) -> list[str]:
    # "\/" is JSON for "/", and keeps stored text from closing the block around it.
    return [json.dumps(item, ensure_ascii=False, separators=(",", ":")).replace("</", "<\\/") for item in items]


def search(settings: Settings, node: Node, query: str, limit: int = 20, context_graph_id: str | None = None) -> Json:
    if not 1 <= limit <= 100:
        raise DkgError("limit must be from 1 to 100.")
    question = Question(query)
    rows = list(_candidates(settings, node, question, context_graph_id)) if question.terms else []
    scores = [score * row["weight"] for row, score in zip(rows, question.scores(row["text"] for row in rows))]
    hits = [
        {
            "snippet": row.get("snippet") or question.excerpt(row["text"], FACT_LENGTH),
            "source": row["source"],
            "layer": row["layer"],
            "score": round(score, 3),
            "path": row["s"],
            "predicate": row["p"],
        }
        for row, score in islice(_ranked(list(zip(rows, scores)), scores), limit)
    ]
    return {"query": query, "count": len(hits), "scope": context_graph_id or settings.context_graph, "hits": hits}


def _candidates(settings: Settings, node: Node, question: Question, project: str | None) -> Iterator[Json]:
    found, removed = Facts(settings, node).read(question.sparql_filter())
    working = {"layer": "agent-context-wm", "weight": 1.0}
    for fact in {fact.text: fact for fact in found}.values():
        yield {**working, "source": "fact", "s": fact.subject, "p": facts.NAMESPACE + fact.target, "text": fact.text}
    for turn in filterfalse(_echo_test(question, removed), _turns(node, question)):
        place = {"source": "turn", "s": turn["s"], "p": "http://schema.org/text", "weight": TURN_WEIGHT}
        snippet = "{date} user: {user} agent: {agent}".format(**_show_turn(question, turn))
        yield {**working, **place, "text": _turn_text(turn), "snippet": snippet}
    own = settings.context_graph
    for graph in dict.fromkeys([own, project or own]):
        for layer, (view, weight) in LAYERS.items():
            label = f"{'agent-context' if graph == own else 'project'}-{layer}"
            for row in node.select(_shortlist("?s ?p ?text", _DOCUMENTS, question), graph, None, view):
                yield {**row, "source": "document", "layer": label, "weight": weight}


def _turns(node: Node, question: Question) -> list[dict[str, str]]:
    sparql = _shortlist("?s ?date ?user ?agent", _TURNS, question)
    rows = node.select(sparql, *TURNS)
    return sorted(rows, key=lambda row: row["date"], reverse=True)


def _shortlist(variables: str, pattern: str, question: Question) -> str:
    """Turns and documents can run to megabytes, so the node ranks them roughly and sends only the best."""
    where = f"{pattern} FILTER({question.sparql_filter()}) BIND({question.sparql_coverage()} AS ?coverage)"
    return f"SELECT {variables} WHERE {{ {where} }} ORDER BY DESC(?coverage) STRLEN(?text) LIMIT {SHORTLIST}"


def _ranked(items: list[Item], scores: list[float]) -> Iterator[Item]:
    return (item for item, score in sorted(zip(items, scores), key=lambda pair: -pair[1]) if score > 0)


def _turn_text(turn: dict[str, str]) -> str:
    return f"{turn['user']} {turn['agent']}"


def _show_turn(question: Question, turn: dict[str, str]) -> dict[str, str]:
    return {
        "date": turn["date"][:10],
        **{side: question.excerpt(turn[side], SIDE_LENGTH) for side in ("user", "agent")},
    }


def _echo_test(question: Question, removed: list[str]) -> Callable[[dict[str, str]], bool]:
    """Tells whether a turn, as shown, may repeat a removed fact in some wording. It errs towards forgetting."""
    statements = [stated for fact in removed if (stated := set(terms(fact)))]

    def echoes(turn: dict[str, str]) -> bool:
        shown = set(terms(_turn_text(_show_turn(question, turn))))
        touched = [stated for stated in statements if not stated.isdisjoint(shown)]
        said = set(terms(_turn_text(turn))) if touched else shown
        # A cut may leave just one word of a quotation. A number is often the whole point, so it counts twice.
        return any(
            stated <= said
            or sum(1 if term.isalpha() else 2 for term in stated & shown) >= min(ECHO_TERMS, len(stated) / 2)
            for stated in touched
        )

    return echoes
