"""The part of the index that is one agent's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ... import clock
from ...node.assets import Asset
from ...settings import Settings
from .. import turn_notes
from ..facts import DEFAULT_MEMORY
from ..index.entries import Entry, Origin, Scope
from ..index.forgetting import Forgotten
from ..index.tables import Tables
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
    origin = Origin(*turn_notes.Origin.of(settings))
    since = clock.iso_stamp(clock.at(settings.expiry)) if settings.retention_days else ""
    teams = tuple(map(team_place, settings.team_graphs))
    return Scope(places, origin, settings.recall_from, since, removals=queued_removals(tables), teams=teams)


def shown_facts(settings: Settings, tables: Tables) -> Iterator[Entry]:
    """Those in force, newest first."""
    forgotten = Forgotten.of(tables, scope_of(settings, tables))
    return (entry for entry in tables.newest(facts_place(asset_of(settings))) if not forgotten.hides(entry))
