"""A team's facts and withdrawals, as far as the node vouches for their authors."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping

from ...shared import clock
from ...shared.client import Node
from ...store.entries import TEAM_FACT, Entry
from ...store.places import team_place
from ..mirror import TRIPLE_HASH, Postponed, Record, Source, Withdrawal
from ..reading import values
from .attribution import OWN, visible
from .graph import FACT, TRIPLES, VIEW, WITHDRAWN, Statement, TeamGraph

_SMALL = 500


class TeamSource(Source):
    pattern = f"{TRIPLES} {TRIPLE_HASH}"
    order = f'BIND(CONCAT(IF(?p = <{WITHDRAWN}>, "0", "1"), STR(?s)) AS ?order)'  # what hides comes first

    def __init__(self, graph: str) -> None:
        super().__init__(team_place(graph), graph, VIEW)
        self._own_peer_id = ""

    def fingerprint(self, node: Node) -> object:
        """A withdrawal adds to the count too. A small team's is never the same, so that it is always compared."""
        rows = self.select(
            node, f"SELECT (COUNT(*) AS ?size) WHERE {{ ?s ?p ?text FILTER(?p IN (<{FACT}>, <{WITHDRAWN}>)) }}"
        )
        size = sum(int(row["size"]) for row in rows)
        return size if size > _SMALL else time.time()

    def confirm_loss(self, node: Node) -> None:
        """A node that was reset has left the team. One that is still in it has let the facts expire."""
        TeamGraph(node, self.graph).require_private()

    def fetch(self, node: Node, items: Mapping[str, str]) -> Iterator[tuple[str, Record | Postponed]]:
        graph = TeamGraph(node, self.graph)
        if not self._own_peer_id:
            graph.require_private()
            self._own_peer_id = graph.own_author().peer_id
        # Only the subjects that we could have written, since the others' text must not enter a query.
        if not (subjects := list(filter(Statement.is_subject, items.values()))):
            return
        found = {
            each: item for each, item in graph.statements(f"{values('s', subjects)} {self.pattern}") if item in items
        }
        vouched, unattributed = graph.judge(list(found))
        for each in vouched:
            yield found[each], record_of(each, self.graph, is_own=each.author.peer_id == self._own_peer_id)
        reason = f"The node names no author for some facts of the team {self.graph}, so they are left out."
        yield from ((found[each], Postponed(reason)) for each in unattributed)


def record_of(statement: Statement, graph: str, *, is_own: bool) -> Record:
    if statement.is_withdrawal:
        return Withdrawal(statement.id)
    date = clock.iso_stamp(clock.at(min(statement.ms / 1000, time.time())))
    entry = Entry(TEAM_FACT, team_place(graph), statement.id, visible(statement.text), date=date)
    return entry._replace(session=OWN if is_own else "", subject=statement.subject, predicate=FACT)
