"""What a member says to a team: a fact, or its withdrawal. Each is one triple in the graph's shared memory.

Nodes merge what they get, and a member who was away brings old triples back. So nothing is ever replaced: a subject
names its author and the digest of its text, and no other author or text counts under it.
"""

from __future__ import annotations

import hashlib
import re
import secrets
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...shared import clock, rdf
from ...shared.client import Node, part_of
from ...shared.errors import DkgError, OutcomeUnknownError
from ...shared.text import as_object, as_text
from ...store.entries import short_id
from ...store.places import NAMESPACE

FACT, WITHDRAWN = f"{NAMESPACE}teamFact", f"{NAMESPACE}withdrawn"
FACTS, WITHDRAWALS = f"{NAMESPACE}team-fact:", f"{NAMESPACE}team-withdrawal:"
LONGEST_TEXT = 2000
LONGEST_READ = LONGEST_TEXT + 200
"""A fact that the curator has adopted also names its first author."""

_LONGEST_NAME = 40
_KEY = rf"[A-Za-z0-9]{{1,128}}:[\w.-]{{0,{_LONGEST_NAME}}}:\d{{13}}-[0-9a-f]{{16}}"  # peer id, name, time, digest
_SUBJECT = re.compile(f"(?:{FACTS}|{WITHDRAWALS})(?P<key>{_KEY})(?:-[0-9a-f]{{16}})?", re.ASCII)


class Author(NamedTuple):
    peer_id: str
    name: str
    """The node's own choice, for which nobody vouches."""


class Statement(NamedTuple):
    key: str
    """What the subjects of a fact and of its withdrawal have in common."""
    text: str
    is_withdrawal: bool = False

    @classmethod
    def fact(cls, author: Author, text: str, ms: int = 0) -> Statement:
        name = re.sub(r"[^\w.-]+", "-", author.name, flags=re.ASCII)[:_LONGEST_NAME]
        return cls(f"{author.peer_id}:{name}:{ms or time.time_ns() // 1_000_000:013}-{_digest(text)}", text)

    @classmethod
    def parsed(cls, subject: str, predicate: str, text: str) -> Statement | None:
        """None for whatever we would not have written."""
        if not (found := _SUBJECT.fullmatch(subject)):
            return None
        statement = cls(found["key"], text, predicate == WITHDRAWN)
        return statement if statement.subject == subject and subject.endswith(_digest(text)) else None

    @staticmethod
    def is_subject(iri: str) -> bool:
        return bool(_SUBJECT.fullmatch(iri))

    @classmethod
    def stored_under(cls, subject: str, text: str) -> Statement:
        """A fact that has been parsed before."""
        return cls(subject.removeprefix(FACTS), text)

    @property
    def subject(self) -> str:
        return f"{WITHDRAWALS}{self.key}-{_digest(self.text)}" if self.is_withdrawal else FACTS + self.key

    @property
    def id(self) -> str:
        """Of the fact."""
        return short_id(FACTS + self.key)

    @property
    def author(self) -> Author:
        return Author(*self.key.split(":")[:2])

    @property
    def ms(self) -> int:
        """When the fact was first shared, by its author's clock."""
        return int(self.key.split(":")[2].partition("-")[0])

    @property
    def quad(self) -> dict[str, str]:
        predicate = WITHDRAWN if self.is_withdrawal else FACT
        return {"subject": self.subject, "predicate": predicate, "object": rdf.literal(self.text)}

    def withdrawal(self) -> Statement:
        """It does not repeat the fact. It is unforeseeable, since a subject belongs to whoever shares it first."""
        return Statement(self.key, f"{clock.iso_stamp(clock.now())} {secrets.token_hex(8)}", is_withdrawal=True)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


VIEW = "shared-working-memory"
TRIPLES = f"""?s ?p ?text FILTER(?p IN (<{FACT}>, <{WITHDRAWN}>) && isIRI(?s) && isLiteral(?text)
&& STRLEN(STR(?s)) < 300 && STRLEN(STR(?text)) <= {LONGEST_READ})"""
"""What is too long stays on the node, so that no member can make the answer too large to read."""

_OWNER = "http://dkg.io/ontology/workspaceOwner"
_PAGE = 500


class Judged(NamedTuple):
    vouched: list[Statement]
    unattributed: list[Statement]
    """The node names nobody who shared these. It notes that a moment after it has the triple."""


class TeamGraph:
    def __init__(self, node: Node, graph: str) -> None:
        self._node, self.id, self._iri = node, graph, f"did:dkg:context-graph:{graph}"
        if not rdf.IRI.fullmatch(self._iri):
            raise DkgError(f"{graph!r:.200} cannot be the id of a team's graph.", 400)

    def own_author(self) -> Author:
        identity = self._node.call("GET", "/api/agent/identity")
        return Author(str(part_of(identity, "peerId")), as_text(identity.get("name")))

    def require_private(self) -> None:
        """Anybody could read a public graph, and write to it."""
        graphs = part_of(self._node.call("GET", "/api/context-graph/list"), "contextGraphs")
        row = next((row for row in map(as_object, graphs) if row.get("id") == self.id), None)
        if row is None:
            raise DkgError(f"This node has not joined the team {self.id}. The operator can run dkg.fleet.team.", 404)
        if row.get("accessPolicy") != "private":
            raise DkgError(f"The graph {self.id} is not private, so it is not used for a team's facts.", 409)

    def statements(self, pattern: str = TRIPLES) -> Iterator[tuple[Statement, str]]:
        """Those that are well formed, each with the ?hash that the pattern binds, if it does."""
        for row in self._node.select_terms(f"SELECT * WHERE {{ {pattern} }}", self.id, None, VIEW):
            with suppress(ValueError):  # an escape that we never write
                subject, predicate, text, item = (
                    rdf.text_of(as_text(row.get(name))) for name in ("s", "p", "text", "hash")
                )
                if statement := Statement.parsed(subject, predicate, text):
                    yield statement, item

    def judge(self, statements: Sequence[Statement]) -> Judged:
        """One that the node got from somebody other than its subject says is in neither list."""
        owners: dict[str, set[str]] = defaultdict(set)
        for page in _pages(statements):
            subjects = " ".join(f"<{each.subject}>" for each in page)
            pattern = f"GRAPH <{self._iri}/_shared_memory_meta> {{ VALUES ?s {{ {subjects} }} ?s <{_OWNER}> ?peer }}"
            query = {"sparql": f"SELECT ?s ?peer WHERE {{ {pattern} }}", "contextGraphId": self.id}
            for row in part_of(self._node.call("POST", "/api/query", query), "result", "bindings"):
                owners[row["s"]].add(row["peer"].strip('"'))
        return Judged(
            [each for each in statements if each.author.peer_id in owners[each.subject]],
            [each for each in statements if not owners[each.subject]],
        )

    def read(self, author: str = "") -> list[Statement]:
        """All that the node vouches for, or that of one peer id, oldest first."""
        only = f"FILTER(CONTAINS(STR(?s), {rdf.literal(f':{author}:')}))" if author else ""
        found = {each for each, _item in self.statements(f"{TRIPLES} {only}") if author in ("", each.author.peer_id)}
        return self.judge(sorted(found, key=lambda each: (each.ms, each))).vouched

    def share(self, statements: Sequence[Statement]) -> None:
        """In assets of their own, since a share takes a whole asset. Sharing a statement again is harmless."""
        for page in _pages(statements):
            path, graph = f"/api/knowledge-assets/team-{secrets.token_hex(8)}", {"contextGraphId": self.id}
            try:
                self._node.call("POST", f"{path}/wm/write", {**graph, "quads": [each.quad for each in page]})
                self._node.call("POST", f"{path}/swm/share", graph)
            except OutcomeUnknownError:
                raise OutcomeUnknownError(
                    f"The DKG node did not confirm that it has told the team {self.id}. It is safe to try again."
                ) from None
            except DkgError as error:
                with suppress(DkgError):
                    self._node.call("POST", f"{path}/wm/discard", graph)
                if "Sender Key" not in str(error):
                    raise
                raise DkgError(
                    f"The team {self.id} was not told, as its nodes disagree on who is a member. "
                    f"The operator can run dkg.fleet.team. {error}",
                    error.status,
                ) from None


def in_force(statements: Sequence[Statement]) -> list[Statement]:
    withdrawn = {each.key for each in statements if each.is_withdrawal}
    return [each for each in statements if each.key not in withdrawn]


def _pages(statements: Sequence[Statement]) -> Iterator[Sequence[Statement]]:
    return (statements[start : start + _PAGE] for start in range(0, len(statements), _PAGE))


def carry_over(node: Node, old_graph: str, new_graph: str, adopt: Collection[str] = (), check: bool = False) -> int:
    """Returns how many facts and withdrawals the new graph lacked.

    The facts of the peer ids in `adopt`, who are not in the new graph, become this node's and name their first author.
    """
    old, new = TeamGraph(node, old_graph), TeamGraph(node, new_graph)
    own = old.own_author()
    said = old.read(own.peer_id)
    adopted = [_adopted(fact, own) for peer in sorted({*adopt} - {own.peer_id}) for fact in in_force(old.read(peer))]
    there = new.read(own.peer_id)
    known, standing = {each.key for each in there}, {each.key for each in in_force(there)}
    lacking = [fact for fact in dict.fromkeys([*in_force(said), *adopted]) if fact.key not in known]
    lacking += [each for each in said if each.is_withdrawal and each.key in standing]
    if lacking and not check:
        new.require_private()
        new.share(lacking)
    return len(lacking)


def authors_in(node: Node, graph: str) -> set[str]:
    """The peer ids that have a fact in force."""
    return {fact.author.peer_id for fact in in_force(TeamGraph(node, graph).read())}


def _adopted(fact: Statement, by: Author) -> Statement:
    text = f"(First shared by {fact.author.peer_id}.) {fact.text}"
    return Statement.fact(by, text if len(text) <= LONGEST_READ else fact.text, fact.ms)
