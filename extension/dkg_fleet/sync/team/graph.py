"""A team's graph on this node: what is said there, who the node says has shared that, and sharing more."""

from __future__ import annotations

import re
import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ...batching import batches
from ...shared import disk, rdf
from ...shared.client import Node, part_of
from ...shared.errors import DkgError, OutcomeUnknownError
from ...shared.team_graphs import RECORD_NAME, curator_of, current_graph, listed_graphs
from ...shared.text import as_object, as_text
from .statements import FACT, LONGEST_READ, MOVED, WITHDRAWN, Author, Statement

VIEW = "shared-working-memory"
_BOUNDED = f"isIRI(?s) && isLiteral(?text) && STRLEN(STR(?s)) < 300 && STRLEN(STR(?text)) <= {LONGEST_READ}"
TRIPLES = f"?s ?p ?text FILTER(?p IN (<{FACT}>, <{WITHDRAWN}>) && {_BOUNDED})"
"""What is too long stays on the node, so that no member can make the answer too large to read."""

_DKG = "http://dkg.io/ontology/"
_ASSET = re.compile(r"/(0x[0-9a-f]{40})/(\d+)$")
_PAGE = 500


class Judged(NamedTuple):
    vouched: list[Statement]
    unattributed: list[Statement]
    """The node names nobody who shared these. It notes that a moment after it has the triple."""


class TeamGraph:
    def __init__(self, node: Node, team: str, graph: str | None = None) -> None:
        """Without `graph`, the latest of the team's that the node has joined."""
        if not rdf.IRI.fullmatch(f"did:dkg:context-graph:{team}"):
            raise DkgError(f"{team!r:.200} cannot be the id of a team's graph.", 400)
        listed = listed_graphs(node)
        self._node, self.team, self.id = node, team, graph or current_graph(team, listed)
        self._row, self._record = listed.get(self.id), disk.read_object(node.access.dkg_home / RECORD_NAME)

    @cached_property
    def own_author(self) -> Author:
        identity = self._node.call("GET", "/api/agent/identity")
        return Author(str(part_of(identity, "peerId")), as_text(identity.get("name")))

    @property
    def is_joined(self) -> bool:
        return self._row is not None

    @property
    def is_curated_here(self) -> bool:
        return self._curator == self.own_author.peer_id

    @property
    def expiry_days(self) -> int:
        """0 is never."""
        days = self._record.get("expiryDays")
        return days if isinstance(days, int) else 0

    def require_private(self) -> TeamGraph:
        """Anybody could read a public graph, and write to it."""
        if self._row is None:
            raise DkgError(f"This node has not joined the team {self.team}. The operator can run dkg.fleet.team.", 404)
        if self._row.get("accessPolicy") != "private":
            raise DkgError(f"The graph {self.id} is not private, so it is not used for a team's facts.", 409)
        return self

    def statements(self, pattern: str = TRIPLES) -> Iterator[tuple[Statement, str]]:
        """Those that are well formed, each with the ?hash that the pattern binds, if it does."""
        for row in self._node.select_terms(f"SELECT * WHERE {{ {pattern} }}", self.id, None, VIEW):
            with suppress(ValueError):  # an escape that we never write
                terms = (rdf.text_of(as_text(row.get(name))) for name in ("s", "p", "text", "hash"))
                subject, predicate, text, item = terms
                if statement := Statement.parsed(subject, predicate, text):
                    yield statement, item

    def judge(self, statements: Sequence[Statement]) -> Judged:
        """The node must have each from its author, or from the curator, who carries them all to a fresh graph."""
        sharers = self._sharers(statements)
        return Judged(
            [each for each in statements if {each.author.peer_id, self._curator} & sharers[each.subject]],
            [each for each in statements if not sharers[each.subject]],
        )

    def read(self, author: str = "") -> list[Statement]:
        """All that the node vouches for, or that of one peer id, oldest first."""
        only = f"FILTER(CONTAINS(STR(?s), {rdf.literal(f':{author}:')}))" if author else ""
        found = {each for each, _item in self.statements(f"{TRIPLES} {only}") if author in ("", each.author.peer_id)}
        return self.judge(sorted(found, key=lambda each: (each.ms, each))).vouched

    def leavers(self) -> set[str] | None:
        """The addresses that the curator has named when the team left this graph. None if it has not."""
        found = {each for each, _item in self.statements(f"?s ?p ?text FILTER(?p = <{MOVED}> && {_BOUNDED})")}
        notices = self.judge([each for each in found if each.author.peer_id == self._curator]).vouched
        return {word for each in notices for word in each.text.split()[1:]} if notices else None

    def announce_move(self, leavers: Sequence[str]) -> None:
        """For a member that is offline, and for those who are out. It does not say where to."""
        texts = [" ".join(["without", *some]) for some in batches(leavers, LONGEST_READ // 50)] or ["without"]
        self.share([Statement.fact(self.own_author, text)._replace(predicate=MOVED) for text in texts])

    def share(self, statements: Sequence[Statement]) -> None:
        """In assets of their own, since a share takes a whole asset."""
        for page in batches(statements, _PAGE):
            path, graph = f"/api/knowledge-assets/team-{secrets.token_hex(8)}", {"contextGraphId": self.id}
            try:
                self._node.call("POST", f"{path}/wm/write", {**graph, "quads": [each.quad for each in page]})
                self._node.call("POST", f"{path}/swm/share", graph)
            except OutcomeUnknownError:
                raise OutcomeUnknownError(f"The DKG node did not confirm that it has told {self.team}.") from None
            except DkgError as error:
                with suppress(DkgError):
                    self._node.call("POST", f"{path}/wm/discard", graph)
                if "Sender Key" not in str(error):
                    raise
                raise DkgError(
                    f"The team {self.team} was not told, as its nodes disagree on who is a member. "
                    f"The operator can run dkg.fleet.team. {error}",
                    409,
                ) from None

    @property
    def _curator(self) -> str:
        """Its peer id."""
        return as_text(as_object(self._row).get("creator")).rpartition(":")[2]

    def _sharers(self, statements: Sequence[Statement]) -> dict[str, set[str]]:
        """The peer ids, by subject. Up to 10.0.6 a node notes an owner, and later ones keep each share in a graph."""
        sharers: dict[str, set[str]] = defaultdict(set)
        for page in batches(statements, _PAGE):
            for row in self._about_shares("?s ?peer", f"{_values(page)} ?s <{_DKG}workspaceOwner> ?peer"):
                sharers[row["s"]].add(row["peer"].strip('"'))
            if rest := [each for each in page if not sharers[each.subject]]:
                query = f"SELECT ?s ?g WHERE {{ {_values(rest)} GRAPH ?g {{ ?s ?p ?o }} }}"
                for row in self._node.select(query, self.id, None, VIEW):
                    if (asset := _ASSET.search(row["g"])) and (peer := self._peer_of(asset[1], asset[0])):
                        sharers[row["s"]].add(peer)
        return sharers

    def _peer_of(self, address: str, asset: str) -> str | None:
        """A share's own row is the sender's word, so it counts only for a node that our roster does not know."""
        if address in self._roster or not (claimed := self._claimed.get(asset)):
            return self._roster.get(address)
        return f"not {claimed}" if claimed in self._roster.values() else claimed

    @cached_property
    def _roster(self) -> dict[str, str]:
        members = map(as_object, as_object(self._record.get("members")).get(self.id, ()))
        known = {as_text(one.get("address")): as_text(one["peer_id"]) for one in members if one.get("peer_id")}
        curator = {curator_of(as_object(self._row)): self._curator}
        return {**known, **curator, self._node.agent_address.lower(): self.own_author.peer_id}

    @cached_property
    def _claimed(self) -> dict[str, str]:
        rows = self._about_shares("?ual ?peer", f"?share <{_DKG}kaUal> ?ual ; <{_DKG}publisherPeerId> ?peer")
        assets = ((_ASSET.search(row["ual"].strip('"').lower()), row["peer"].strip('"')) for row in rows)
        return {asset[0]: peer for asset, peer in assets if asset}

    def _about_shares(self, variables: str, pattern: str) -> list[dict[str, str]]:
        graph = f"did:dkg:context-graph:{self.id}/_shared_memory_meta"
        query = {"sparql": f"SELECT {variables} WHERE {{ GRAPH <{graph}> {{ {pattern} }} }}", "contextGraphId": self.id}
        return list(part_of(self._node.call("POST", "/api/query", query), "result", "bindings"))


def _values(statements: Sequence[Statement]) -> str:
    return f"VALUES ?s {{ {' '.join(f'<{each.subject}>' for each in statements)} }}"
