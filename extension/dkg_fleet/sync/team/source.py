"""A team's facts and withdrawals, as far as the node vouches for their authors."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping

from ...shared import clock
from ...shared.client import Node
from ...shared.config import DAY_SECONDS
from ...store.entries import TEAM_FACT, Entry, Origin, stamp
from ...store.notes import TEAM_UNSENT
from ...store.places import team_place
from ...store.tables import Tables
from ..mirror import TRIPLE_HASH, Postponed, Record, Source, Withdrawal
from ..reading import values
from .attribution import OWN, visible
from .fixes import fix_in_text
from .graph import TRIPLES, VIEW, TeamGraph
from .statements import FACT, WITHDRAWN, Statement

_SMALL = 500


class TeamSource(Source):
    pattern = f"{TRIPLES} {TRIPLE_HASH}"
    order = f'BIND(CONCAT(IF(?p = <{WITHDRAWN}>, "0", "1"), STR(?s)) AS ?order)'  # what hides comes first

    def __init__(self, graph: TeamGraph) -> None:
        super().__init__(team_place(graph.team), graph.id, VIEW)
        self._team = graph

    def fingerprint(self, node: Node) -> object:
        """A withdrawal adds to the count too. A small team's is never the same, so that it is always compared."""
        rows = self.select(
            node, f"SELECT (COUNT(*) AS ?size) WHERE {{ ?s ?p ?text FILTER(?p IN (<{FACT}>, <{WITHDRAWN}>)) }}"
        )
        size = sum(int(row["size"]) for row in rows)
        return f"{self.graph} {size}" if size > _SMALL else time.time()

    def settle(self, tables: Tables, lost: set[str], _kept: set[str]) -> None:
        """A node that was reset, or a fresh graph, lacks facts that still hold. So they go only when they expire."""
        if lost:
            tables.set_note(TEAM_UNSENT + self._team.team, time.time())
        if days := self._team.expiry_days:
            expired = "SELECT id FROM entries WHERE kind = ? AND date < ? AND place = ?"
            query = f"{expired} EXCEPT SELECT id FROM items WHERE place = ?"
            arguments = (TEAM_FACT, stamp(max(0, time.time() - days * DAY_SECONDS)), self.place, self.place)
            for (name,) in tables.execute(query, arguments).fetchall():
                tables.delete(self.place, name)
                tables.execute("DELETE FROM withdrawals WHERE place = ? AND id = ?", (self.place, name))

    def fetch(self, node: Node, items: Mapping[str, str]) -> Iterator[tuple[str, Record | Postponed]]:
        graph = self._team
        # Only the subjects that we could have written, since the others' text must not enter a query.
        if not (subjects := list(filter(Statement.is_subject, items.values()))):
            return
        found = {
            each: item for each, item in graph.statements(f"{values('s', subjects)} {self.pattern}") if item in items
        }
        vouched, unattributed = graph.judge(list(found))
        for each in vouched:
            is_own = each.author.peer_id == graph.own_author.peer_id
            yield found[each], Withdrawal(each.id) if each.is_withdrawal else entry_of(each, graph.team, is_own=is_own)
        reason = f"The node names no author for some facts of the team {graph.team}, so they are left out."
        yield from ((found[each], Postponed(reason)) for each in unattributed)


def entry_of(fact: Statement, team: str, *, is_own: bool) -> Entry:
    date = clock.iso_stamp(clock.at(min(fact.ms / 1000, time.time())))
    entry = Entry(TEAM_FACT, team_place(team), fact.id, visible(fact.text), date=date)
    if found := fix_in_text(entry.text):
        entry = entry._replace(origin=Origin(found[0]), details={"fix": found[1]})
    return entry._replace(session=OWN if is_own else "", subject=fact.subject, predicate=FACT)
