"""Facts, kept in a store that can only append.

A fact is one triple with a subject of its own. Removing it appends the same subject and text under REMOVED. Nothing is
ever rewritten, so concurrent writers lose nothing, and a text that is added again is a new fact.
"""

from __future__ import annotations

import contextlib
import secrets
import time
from dataclasses import dataclass
from urllib.parse import quote

from . import rdf
from .client import Json, Node, part_of
from .errors import DkgError

TARGETS = ("memory", "user")
NAMESPACE = "urn:dkg-fleet:v1:"
REMOVED = f"{NAMESPACE}removed"
UPSTREAM = "urn:hermes:content"
"""OriginTrail's Hermes provider gives all facts of a target one subject, and starts each text with "[target]"."""
PREDICATES = [*(NAMESPACE + target for target in TARGETS), UPSTREAM]
DEFAULT_MEMORY = ("agent-context", "memory")
"""All agents share the turns, so those with another graph or asset for their facts keep their removals here too."""


@dataclass(frozen=True)
class Fact:
    subject: str
    target: str
    text: str

    def quad(self, predicate: str) -> dict[str, str]:
        return {"subject": self.subject, "predicate": predicate, "object": rdf.literal(self.text)}


def select(node: Node, sparql: str, graph: str, view: str, asset: str | None = None) -> list[dict[str, str]]:
    """The rows of a query, with each term as its text."""
    scope = {"contextGraphId": graph, "view": view, "assertionName": asset, "agentAddress": node.agent_address}
    rows = part_of(node.call("POST", "/api/query", {"sparql": sparql, **scope}), "result", "bindings")
    return [{name: rdf.text_of(term) for name, term in row.items()} for row in rows]


def read(node: Node, condition: str = "true") -> tuple[list[Fact], list[str]]:
    """The facts in force whose ?text meets a SPARQL condition, newest first, and the text of every removed one."""
    predicates = ", ".join(f"<{predicate}>" for predicate in PREDICATES)
    wanted = f"?p = <{REMOVED}> || (?p IN ({predicates}) && {condition})"
    sparql = f"SELECT ?s ?p ?text WHERE {{ ?s ?p ?text FILTER({wanted}) }}"
    rows = _select_in(node, _memory(node), sparql)
    if _memory(node) != DEFAULT_MEMORY:
        rows += _select_in(node, DEFAULT_MEMORY, f"SELECT ?s ?p ?text WHERE {{ ?s ?p ?text FILTER(?p = <{REMOVED}>) }}")
    removals = [row for row in rows if row["p"] == REMOVED]
    subjects, texts = {row["s"] for row in removals}, {_loosely(row["text"]) for row in removals}

    def in_force(fact: Fact) -> bool:
        # Upstream's provider writes what it has read back again, under any agent's name.
        return fact.subject not in subjects if fact.subject.startswith(NAMESPACE) else _loosely(fact.text) not in texts

    stated = (_fact(row) for row in rows if row["p"] != REMOVED)
    return sorted(filter(in_force, stated), key=_age, reverse=True), list(texts)


def _memory(node: Node) -> tuple[str, str]:
    return node.settings.context_graph, node.settings.memory_assertion


def _select_in(node: Node, memory: tuple[str, str], sparql: str) -> list[dict[str, str]]:
    return select(node, sparql, memory[0], "working-memory", memory[1])


def _fact(row: dict[str, str]) -> Fact:
    if row["p"] != UPSTREAM:
        return Fact(row["s"], row["p"].removeprefix(NAMESPACE), row["text"])
    target = "user" if row["text"].startswith("[user]\n") else "memory"
    return Fact(row["s"], target, row["text"].removeprefix(f"[{target}]\n"))


def _age(fact: Fact) -> tuple[str, str]:
    return fact.subject if fact.subject.startswith(NAMESPACE) else "", fact.text


def edit(node: Node, action: str, content: str, target: str | None = None, old_text: str = "") -> Json:
    content, old_text = content.strip(), old_text.strip()
    if not content or (action == "replace" and not old_text):
        raise DkgError(f"{'old_text' if content else 'content'} must not be blank.")
    facts = [fact for fact in read(node)[0] if target in (None, fact.target)]
    gone = [] if action == "add" else _matching(facts, old_text if action == "replace" else content)
    texts = list(dict.fromkeys(fact.text for fact in gone))
    if action == "remove" and not gone:
        raise DkgError("No fact contains that text. Find its wording with memory_search.")
    if action == "replace" and len(set(map(_loosely, texts))) > 1:
        raise DkgError(f"{len(texts)} facts contain old_text. Give the whole text of one; among them: {texts[:5]}")

    target = target or (gone[0].target if gone else "memory")
    kept = {fact.text for fact in set(facts).difference(gone) if fact.target == target}
    quads = [fact.quad(REMOVED) for fact in gone]
    if action != "remove" and content not in kept:
        subject = f"{NAMESPACE}fact:{time.time_ns() // 1_000_000}-{secrets.token_hex(6)}"
        quads.append(Fact(subject, target, content).quad(NAMESPACE + target))
        kept.add(content)
    if quads:
        _append(node, _memory(node), quads)
    if gone and _memory(node) != DEFAULT_MEMORY:
        _tell_other_agents(node, gone)
    return {"success": True, "action": action, "target": target, "entries": len(kept), "removed": texts}


def _matching(facts: list[Fact], text: str) -> list[Fact]:
    """The facts with that text, case and spacing aside, or, if there is none, those that contain it."""
    sought = _loosely(text)
    containing = [fact for fact in facts if sought in _loosely(fact.text)]
    return [fact for fact in containing if _loosely(fact.text) == sought] or containing


def _loosely(text: str) -> str:
    return " ".join(text.lower().split())


def _tell_other_agents(node: Node, gone: list[Fact]) -> None:
    try:
        _append(node, DEFAULT_MEMORY, [fact.quad(REMOVED) for fact in gone])
    except DkgError as error:
        if error.status != 409:  # A sealed default is the usual reason to have another memory.
            raise DkgError(f"The edit was made, but other agents may still recall turns about it. {error}") from None


def _append(node: Node, memory: tuple[str, str], quads: list[dict[str, str]]) -> None:
    graph, asset = memory
    path, body = f"/api/knowledge-assets/{quote(asset, safe='')}/wm/write", {"contextGraphId": graph, "quads": quads}
    try:
        node.call("POST", path, body)
    except DkgError as error:
        if error.status == 409:
            advice = f"The operator can name a new one in {node.settings.role}_memory_assertion."
            raise DkgError(f"The asset {asset} was sealed or shared, and takes no more facts. {advice}", 409) from None
        if error.answer.get("code") != "CONTEXT_GRAPH_NOT_FOUND":
            raise
        with contextlib.suppress(DkgError):  # another writer may be first; any other cause fails the write again
            node.call("POST", "/api/context-graph/create", {"id": graph, "name": graph, "accessPolicy": 1})
        node.call("POST", path, body)
