"""The developer's view of memory: all of it, whatever an agent may recall, and the way to forget a part."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..capture.known_secrets import known_secrets
from ..recall.search import catch_up
from ..settings import Settings
from ..shared import disk
from ..shared.errors import DkgError, NodeUnavailableError
from ..shared.text import as_object, as_text
from ..sync.channel import Channel
from ..sync.delivery import forget_turns, queued_turn
from ..sync.mirror.location import TURNS_PLACE, facts_place, index_folder, team_in, team_place
from ..sync.mirror.opening import index_of
from ..sync.mirror.view import asset_of, scope_of, shown_facts
from ..sync.outbox import Outbox
from ..sync.team.attribution import OWN, attribution
from ..sync.team.graph import Statement
from ..sync.team.sharing import withdraw
from .edits import Edit, loosely
from .erased import between_erases
from .facts import Fact, Facts, recalled_in
from .index.entries import FACT, FACTS, TEAM_FACT, TURN, Entry, Filter, Origin, Scope, short_id
from .index.forgetting import Forgotten, is_quoting, quotation
from .index.ranking import Question
from .index.selection import excerpts
from .index.tables import Tables
from .index.terms import terms
from .turn_notes import subject_of

_WRITE_SECONDS = 10


class Memory(NamedTuple):
    entry: Entry
    text: str
    reply: str
    """The parts to show."""
    settings: Settings
    """Of an agent that has it."""
    score: float = 0
    file: Path | None = None
    """Of one that is still in an outbox."""

    @property
    def is_fact(self) -> bool:
        return self.entry.kind in FACTS

    @property
    def team(self) -> dict[str, str]:
        """Of a team's fact, the team and the author."""
        return attribution(self.entry) if self.entry.kind == TEAM_FACT else {}

    @property
    def is_shared_by_us(self) -> bool:
        return self.entry.kind == TEAM_FACT and self.entry.session == OWN


class Review:
    def __init__(self, agents: Sequence[Settings]) -> None:
        self._agents = agents
        views = {(index_folder(each), asset_of(each), *each.team_graphs): each for each in reversed(agents)}
        self._distinct = list(views.values())
        self.caveats: list[str] = []
        """Why an answer may lack something."""
        for settings in self._distinct:
            try:
                caveat = catch_up(settings, thorough=True)
            except DkgError as error:
                caveat = f"The node's memory could not be read. {error}"
            self.caveats += [caveat] if caveat and caveat not in self.caveats else []

    def search(self, words: str, limit: int, only: Filter) -> list[Memory]:
        found = []
        for settings in self._distinct:
            index = index_of(settings)
            hits = index.search(words, index.read(partial(_whole_scope, settings))._replace(only=only), limit)
            found += [Memory(hit.entry, hit.text, hit.reply, settings, hit.score) for hit in hits]
        return sorted(_once(found), key=lambda memory: -memory.score)[:limit]

    def newest(self, limit: int | None, only: Filter, *, hidden: bool = False) -> list[Memory]:
        """With `hidden`, only the turns that a removed fact hides and that nobody has named."""

        def select(tables: Tables, kind: str, place: str) -> Iterable[Entry]:
            return filter(only.admits, tables.newest(place)) if kind in only.kinds else ()

        found = self._find("", select, limit, (hidden,))
        return sorted(found, key=lambda memory: memory.entry.date, reverse=True)[:limit]

    def hidden(self) -> list[Memory]:
        return self.newest(None, Filter(), hidden=True)

    def with_ids(self, ids: Sequence[str]) -> list[Memory]:
        """Those that there are."""
        found = self._find("", lambda tables, _kind, place: filter(None, (tables.get(place, each) for each in ids)))
        return _once([*self._queued("", lambda entry: entry.id in ids), *found])

    def session(self, name: str) -> list[Memory]:
        """Its turns, oldest first."""
        turns = self.newest(None, Filter((TURN,)))
        return [turn for turn in reversed(turns) if turn.entry.session == name]

    def matching(self, words: str) -> list[Memory]:
        """Whatever has all of the words, in any of their forms."""
        if not (wanted := set(terms(words))):
            raise DkgError("Those words are too common to look for. Give a more telling one.")
        found = self._find(words, lambda tables, kind, place: tables.holding(kind, place, wanted))
        return _once([*self._queued(words, lambda entry: wanted <= set(terms(entry.whole_text))), *found])

    def with_quotations(self, memories: Sequence[Memory]) -> list[Memory]:
        """Followed by the turns that quote one of their facts whole."""
        facts = {quotation(memory.entry.text) for memory in memories if memory.entry.kind == FACT}

        def quotes(entry: Entry) -> bool:
            return entry.kind == TURN and is_quoting(entry, facts)

        def select(tables: Tables, kind: str, place: str) -> Iterable[Entry]:
            return filter(quotes, tables.newest(place)) if kind == TURN and facts else ()

        words = " ".join(facts)
        return _once([*memories, *self._queued(words, quotes), *self._find(words, select)])

    def forget(self, memories: Sequence[Memory]) -> bool:
        """They are hidden when this returns. False if the node is down, and so is told later."""
        was_told = True
        for settings in self._agents:
            own = [memory for memory in memories if memory.settings is settings and not memory.is_shared_by_us]
            for file in (memory.file for memory in own if memory.file):
                Outbox(settings).take_out(file)
            for forget, kind in ((_forget_facts, FACT), (_hide, TURN), (_hide, TEAM_FACT)):
                if entries := [memory.entry for memory in own if memory.entry.kind == kind]:
                    was_told &= forget(settings, entries)
        for settings in self._agents:
            _withdraw(settings, [one.entry for one in memories if one.settings is settings and one.is_shared_by_us])
        return was_told

    def _find(
        self,
        words: str,
        select: Callable[[Tables, str, str], Iterable[Entry]],
        limit: int | None = None,
        hidden: tuple[bool, ...] = (False, True),
    ) -> list[Memory]:
        """Never what was named in a removal. `hidden` says which of the rest are wanted."""

        def work(settings: Settings, tables: Tables) -> list[Memory]:
            forgotten, question = Forgotten.of(tables, _whole_scope(settings, tables)), Question(words)
            found: list[Memory] = []
            teams = ((TEAM_FACT, team_place(team)) for team in settings.team_graphs)
            for kind, place in ((FACT, facts_place(asset_of(settings))), (TURN, TURNS_PLACE), *teams):
                kept = (entry for entry in select(tables, kind, place) if not forgotten.is_named(entry))
                wanted = islice((entry for entry in kept if forgotten.hides(entry) in hidden), limit)
                found += (Memory(entry, *excerpts(entry, question), settings) for entry in wanted)
            return found

        return _once(memory for each in self._distinct for memory in index_of(each).read(partial(work, each)))

    def _queued(self, words: str, is_wanted: Callable[[Entry], bool]) -> Iterator[Memory]:
        for settings in self._agents:
            for file in (*Outbox(settings).waiting(), *Outbox(settings).rejected()):
                if (entry := _entry_in(file, settings)) and is_wanted(entry):
                    yield Memory(entry, *excerpts(entry, Question(words)), settings, file=file)


def _entry_in(file: Path, settings: Settings) -> Entry | None:
    """The turn or the fact that a queued write would add."""
    record = disk.read_object(file)
    if "turn" in record:
        return queued_turn(Channel.of(settings.agent), record)
    edit = as_object(record.get("fact"))
    if edit.get("action") == "remove" or not (text := as_text(edit.get("content"))):
        return None
    origin = Origin(as_text(edit.get("project")))
    return Entry(FACT, facts_place(asset_of(settings)), short_id(str(file)), text, origin=origin)


def _whole_scope(settings: Settings, tables: Tables) -> Scope:
    """No teammate's withdrawal hides a turn from the developer."""
    return scope_of(settings, tables)._replace(origin=None, since="", teams=())


def _once(memories: Iterable[Memory]) -> list[Memory]:
    """Agents on one node share its turns."""
    unique: dict[tuple[Path, str, str], Memory] = {}
    for memory in memories:
        unique.setdefault((index_folder(memory.settings), memory.entry.place, memory.entry.id), memory)
    return list(unique.values())


def _forget_facts(settings: Settings, entries: Sequence[Entry]) -> bool:
    """With the copies that would be recalled in their place."""
    copies: dict[str, list[Fact]] = defaultdict(list)
    for fact in index_of(settings).read(lambda tables: list(map(Fact.in_entry, shown_facts(settings, tables)))):
        copies[loosely(fact.text)].append(fact)
    named = {(one.origin.project, loosely(one.text)): one.text for one in entries}
    gone = {key: found for key in named if (found := recalled_in(key[0], copies[key[1]], settings))}
    if not gone:  # they were only queued
        return True
    try:
        with between_erases(settings.account):
            facts = list(dict.fromkeys(fact for found in gone.values() for fact in found))
            Facts(settings, settings.node(_WRITE_SECONDS)).write([], facts, hides_quotes=True)
    except NodeUnavailableError:
        for key in gone:
            removal = Edit.checked({"action": "remove", "content": named[key], "exact": True}, known_secrets(settings))
            Outbox(settings).put_edit(replace(removal, project=key[0]))
        return False
    return True


def _withdraw(settings: Settings, entries: Sequence[Entry]) -> None:
    for place in dict.fromkeys(entry.place for entry in entries):
        facts = [Statement.stored_under(entry.subject, entry.text) for entry in entries if entry.place == place]
        try:
            withdraw(settings, team_in(place), facts)
        except DkgError as error:
            raise DkgError(
                f"What you shared with {team_in(place)} is not withdrawn yet: forget it again. {error}"
            ) from None


def _hide(settings: Settings, entries: Sequence[Entry]) -> bool:
    """Turns, or teammates' facts, by a note that stays on this node."""
    subjects = [subject_of(one.session, one.turn_id) if one.kind == TURN else one.subject for one in entries]
    try:
        with between_erases(settings.account):
            forget_turns(settings, settings.node(_WRITE_SECONDS), subjects)
    except NodeUnavailableError:
        Outbox(settings).put_forgetting(subjects)
        return False
    return True
