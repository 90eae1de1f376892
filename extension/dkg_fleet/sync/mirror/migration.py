"""Marks, once, the turns that the removals of releases 1.0.0 and 1.1.0 hid. From then on those hide no further turn."""

from __future__ import annotations

from ...settings import Settings
from ...shared.client import Asset, Node, append
from ...shared.errors import DkgError
from ...store.erased import between_erases
from ...store.facts import DEFAULT_MEMORY, HIDES_QUOTES_UNTIL, NEVER, reach_of, reach_quad
from ...store.index.entries import UNSEEN, Removal
from ...store.index.forgetting import Forgotten
from ...store.index.overlap import Overlap
from ...store.turn_notes import HIDDEN, NOTES, mark, subject_of
from . import own_writes
from .location import TURNS_PLACE
from .opening import index_of
from .view import asset_of, scope_of


def migrate_removals(settings: Settings, node: Node) -> None:
    """Call it when the index has caught up. If it is cut short, the next call does the rest."""
    index, assets = index_of(settings), dict.fromkeys([asset_of(settings), DEFAULT_MEMORY])
    removals = index.read(lambda tables: Forgotten.of(tables, scope_of(settings, tables)).unmigrated)
    if not removals:
        return
    with between_erases(settings.account):
        # The index may have caught a removal of today's between its two triples.
        sparql = f"SELECT ?s WHERE {{ ?s <{HIDES_QUOTES_UNTIL}> ?until }}"
        reaches = {row["s"] for asset in assets for row in node.select(sparql, *asset)}
        removals = [one for one in removals if one.reach_subject not in reaches]
        overlap = Overlap(one.text for one in removals)
        turns = index.read(lambda tables: list(filter(overlap.hides, tables.newest(TURNS_PLACE))))
        mark(node, HIDDEN, [subject_of(turn.session, turn.turn_id) for turn in turns])
        own_writes.record_edit(settings, NOTES, [], [Removal(turn.id, kind=UNSEEN) for turn in turns])
        for asset in assets:
            _finish(settings, node, asset, removals)


def _finish(settings: Settings, node: Node, asset: Asset, removals: list[Removal]) -> None:
    try:
        append(node, asset, [reach_quad(removal, NEVER) for removal in removals])
    except DkgError as error:
        if error.status != 409:  # a sealed default is the usual reason to have another memory
            raise
    else:
        own_writes.record_edit(settings, asset, [], [reach_of(removal, NEVER) for removal in removals])
