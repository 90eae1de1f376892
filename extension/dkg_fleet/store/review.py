"""The developer's view of memory: all of it, whatever an agent may recall, and the way to forget a part."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from ..memory import Memory
from ..migration.steps import migrate
from ..shared.errors import DkgError
from ..sync.backlog import aside_caveats, caveats_of
from ..sync.passes import gather
from ..sync.team.attribution import OWN, attribution
from ..sync.team.sharing import withdraw
from ..sync.team.statements import Statement
from ..sync.waking import wake
from .edits import loosely
from .entries import FACT, FACTS, KNOWLEDGE, TEAM_FACT, TURN, Entry, Filter, Hit, Scope
from .facts import recalled_in
from .fixes import Fix, fixes_in
from .index.question import Question
from .index.search import best_for
from .index.selection import excerpts
from .index.terms import terms
from .places import TURNS_PLACE, team_in, team_place
from .quotations import turns_quoting
from .removals import bury, hide_quotations
from .tables import Tables
from .tombstones import note_removal
from .visibility import Visibility


class Item(NamedTuple):
    entry: Entry
    text: str
    reply: str
    work: str
    """The parts to show."""

    @property
    def is_fact(self) -> bool:
        return self.entry.kind in (*FACTS, KNOWLEDGE)

    @property
    def team(self) -> dict[str, str]:
        """Of a team's fact, the team and the author."""
        return attribution(self.entry) if self.entry.kind == TEAM_FACT else {}

    @property
    def is_shared_by_us(self) -> bool:
        return self.entry.kind == TEAM_FACT and self.entry.session == OWN


class Review:
    def __init__(self, memory: Memory) -> None:
        self._memory, self._store = memory, memory.store
        self._teams = {team_place(team): agent for agent in reversed(memory.connected) for team in agent.team_graphs}
        migrate(memory)
        if self._store.files.is_empty:  # before the first session, memory may be in the node alone
            memory = gather(memory)
        self.caveats = self._store.read(partial(caveats_of, memory))
        """Why an answer may lack something."""
        self.remnants = aside_caveats(memory)

    def search(self, words: str, limit: int, only: Filter) -> list[Item]:
        def work(tables: Tables) -> list[Hit]:
            return best_for(
                tables, words, Scope(frozenset(place for _kind, place in self._places(tables)), only=only), limit
            )

        return [Item(hit.entry, hit.text, hit.reply, hit.work) for hit in self._store.read(work)]

    def newest(self, limit: int | None, only: Filter, *, hidden: bool = False) -> list[Item]:
        """With `hidden`, only the turns that a removed fact hides and that nobody has named."""

        def select(tables: Tables, kind: str, place: str) -> Iterable[Entry]:
            entries = tables.newest(kind, place) if kind in only.kinds else ()
            return (entry for entry in entries if bool(entry.hidden) == hidden and only.admits(entry))

        return sorted(self._find("", select, limit), key=lambda item: item.entry.date, reverse=True)[:limit]

    def hidden(self) -> list[Item]:
        return self.newest(None, Filter(), hidden=True)

    def with_ids(self, ids: Sequence[str]) -> list[Item]:
        """Those that there are."""
        unique = dict.fromkeys(ids)
        return self._find("", lambda tables, _kind, place: filter(None, (tables.get(place, one) for one in unique)))

    def session(self, name: str) -> list[Item]:
        """Its turns, oldest first."""
        turns = self._store.read(lambda tables: tables.in_session(TURNS_PLACE, name))
        return _items([turn for turn in turns if not turn.hidden], "")

    def fixes(self, items: Sequence[Item]) -> list[list[Fix]]:
        """Those that each one completed."""
        return self._store.read(lambda tables: [fixes_in(tables, item.entry) for item in items])

    def matching(self, words: str) -> list[Item]:
        """Whatever has all of the words, in any of their forms."""
        if not (wanted := set(terms(words))):
            raise DkgError("Those words are too common to look for. Give a more telling one.")
        return self._find(words, lambda tables, kind, place: tables.holding(kind, place, wanted))

    def with_quotations(self, items: Sequence[Item]) -> list[Item]:
        """Followed by the turns that quote one of their facts whole."""
        facts, named = {item.entry.text for item in items if item.entry.kind == FACT}, {item.entry.id for item in items}
        turns = self._store.read(lambda tables: turns_quoting(tables, facts))
        return [*items, *_items([turn for turn in turns if turn.id not in named], " ".join(facts))]

    def forget(self, items: Sequence[Item]) -> None:
        """They are out of the store's files when this returns. What we shared is withdrawn instead."""
        entries = [item.entry for item in items if not item.is_shared_by_us]
        try:
            self._store.write(partial(self._bury, entries))
            self._store.scrub()
        finally:
            wake(self._memory.account)
        for place, agent in self._teams.items():
            own = (item.entry for item in items if item.is_shared_by_us and item.entry.place == place)
            if facts := [Statement.stored_under(entry.subject, entry.text) for entry in own]:
                self.caveats += filter(None, [withdraw(agent, team_in(place), facts)])

    def _bury(self, entries: Sequence[Entry], tables: Tables) -> None:
        """A fact goes with the copies that would be recalled in its place."""
        facts = [entry for entry in entries if entry.kind == FACT]
        copies: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for fact in (fact for place in {fact.place for fact in facts} for fact in tables.newest(FACT, place)):
            copies[fact.place, loosely(fact.text)].append(fact)
        home = self._memory.account.home
        alike = (
            one
            for fact in facts
            for one in recalled_in(fact.origin.project, copies[fact.place, loosely(fact.text)], home)
        )
        for entry in (*entries, *alike):
            bury(tables, entry)
        hide_quotations(tables, {fact.text for fact in facts})
        note_removal(tables)

    def _places(self, tables: Tables) -> list[tuple[str, str]]:
        own = [(kind, place) for kind in (FACT, TURN, KNOWLEDGE) for place in tables.places(kind)]
        return [*own, *((TEAM_FACT, place) for place in self._teams)]

    def _find(
        self, words: str, select: Callable[[Tables, str, str], Iterable[Entry]], limit: int | None = None
    ) -> list[Item]:
        def work(tables: Tables) -> list[Entry]:
            is_withdrawn = Visibility(tables, Scope(frozenset())).is_withdrawn
            chosen = (select(tables, kind, place) for kind, place in self._places(tables))
            return [entry for each in chosen for entry in islice(itertools.filterfalse(is_withdrawn, each), limit)]

        return _items(self._store.read(work), words)


def _items(entries: Iterable[Entry], words: str) -> list[Item]:
    question = Question(words)
    return [Item(entry, *excerpts(entry, question)) for entry in entries]
