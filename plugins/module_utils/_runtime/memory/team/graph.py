"""A team's graph, as this machine's node has it."""

from __future__ import annotations

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...errors import DkgError, OutcomeUnknownError
from ...node import rdf
from ...node.client import Node, part_of
from ...text import as_object, as_text
from .statements import FACT, LONGEST_READ, WITHDRAWN, Author, Statement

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
