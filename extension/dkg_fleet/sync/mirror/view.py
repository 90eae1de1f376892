"""The part of the index that is one agent's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial

from ...projects import is_in_project
from ...settings import Settings
from ...shared import clock
from ...shared.client import Asset
from ...store.edits import Edit
from ...store.facts import DEFAULT_MEMORY, Fact, displaced_by
from ...store.index.entries import Entry, Origin, Scope
from ...store.index.forgetting import Forgotten
from ...store.index.tables import Tables
from .location import facts_place, team_place
from .own_writes import queued_removals
from .sources import FactsSource, ForgottenTurnsSource, RemovalsSource, Source, TurnsSource
from .team_source import TeamSource


def asset_of(settings: Settings) -> Asset:
    return Asset(settings.context_graph, settings.memory_assertion)


def sources_of(settings: Settings) -> list[Source]:
    """What hides comes before what it hides."""
    removals = map(RemovalsSource, dict.fromkeys([asset_of(settings), DEFAULT_MEMORY]))
    teams = map(TeamSource, settings.team_graphs)
    return [*removals, ForgottenTurnsSource(), FactsSource(asset_of(settings)), TurnsSource(), *teams]


def scope_of(settings: Settings, tables: Tables, more: Sequence[Source] = ()) -> Scope:
    places = frozenset(source.place for source in (*sources_of(settings), *more))
    origin = Origin(settings.project, settings.agent, settings.profile)
    is_alias = cache(partial(is_in_project, project=origin.project, home=settings.home))
    since = clock.iso_stamp(clock.at(settings.expiry)) if settings.retention_days else ""
    teams = tuple(map(team_place, settings.team_graphs))
    removals = queued_removals(tables)
    return Scope(places, origin, settings.recall_from, since, removals=removals, teams=teams, is_alias=is_alias)


def shown_facts(settings: Settings, tables: Tables) -> Iterator[Entry]:
    """Those in force, of every project, newest first."""
    forgotten = Forgotten.of(tables, scope_of(settings, tables))
    return (entry for entry in tables.newest(facts_place(asset_of(settings))) if not forgotten.hides(entry))


def displaced_in_index(edit: Edit, settings: Settings, tables: Tables) -> list[Fact]:
    facts = map(Fact.in_entry, shown_facts(settings, tables))
    return displaced_by(edit, [fact for fact in facts if edit.target in (None, fact.target)], settings)
