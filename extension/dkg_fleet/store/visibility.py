"""The part of the store that an agent may see."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial

from ..projects import is_in_project
from ..settings import Settings
from .entries import TURN, Entry, Origin, Scope, stamp
from .index.terms import terms
from .places import KNOWLEDGE_PLACE, TURNS_PLACE, facts_place, team_place
from .tables import Tables


def scope_of(settings: Settings, more: Iterable[str] = ()) -> Scope:
    teams = tuple(map(team_place, settings.team_graphs))
    places = frozenset([facts_place(settings.memory_asset), TURNS_PLACE, KNOWLEDGE_PLACE, *teams, *more])
    origin = Origin(settings.project, settings.agent, settings.profile)
    is_alias = cache(partial(is_in_project, project=origin.project, home=settings.home))
    since = stamp(settings.expiry) if settings.retention_days else ""
    return Scope(places, origin, settings.recall_from, since, teams=teams, is_alias=is_alias)


def withdrawn_in(tables: Tables) -> set[tuple[str, str]]:
    """Teams' facts, each by its place and id."""
    return set(tables.execute("SELECT place, id FROM withdrawals"))


class Visibility:
    """A team's fact stays in the store after its withdrawal, so that it does not come back through a turn."""

    _FEWEST_TERMS = 3  # a teammate chose the words, and must not be able to hide every turn with one

    def __init__(self, tables: Tables, scope: Scope) -> None:
        self._scope = scope
        self._withdrawn = withdrawn_in(tables)
        facts = (tables.get(*one) for one in self._withdrawn if one[0] in scope.teams)
        self._facts = [fact for fact in facts if fact and len(terms(fact.text)) >= self._FEWEST_TERMS]

    def is_withdrawn(self, entry: Entry) -> bool:
        return (entry.place, entry.id) in self._withdrawn

    def shows(self, entry: Entry) -> bool:
        return self._scope.recalls(entry) and not self.hides(entry)

    def offers(self, turn: Entry) -> bool:
        """Whether a model may be given it unasked."""
        return self.shows(turn) and not (turn.is_undone or self._scope.has_in_context(turn))

    def hides(self, entry: Entry) -> bool:
        if entry.hidden or self.is_withdrawn(entry):
            return True
        if not (earlier := [fact.text for fact in self._facts if fact.date <= entry.date and entry.kind == TURN]):
            return False
        from .quotations import Quotation, Quotations  # which few prompts have to wait for

        return Quotations(map(Quotation.of, earlier)).are_in(entry)
