"""How far a node is behind the store, for `status` and health. It writes nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from ..memory import Memory
from ..shared import disk
from ..shared.client import Node
from ..shared.node_names import Asset
from ..store.database import Store
from ..store.entries import FACT, TRIPLE
from ..store.places import DEFAULT_MEMORY, NOTES_PLACE, TURNS_PLACE, facts_place
from ..store.replication import NodeState, Outbox
from ..store.tables import Tables
from .anchors import ANCHORS, count_anchors, expected_anchors

TROUBLE, HAS_BEEN_READ = "trouble", "has been read"

UPGRADED = "upgraded"
"""The note that an earlier release has kept memory here."""

_MOST_NAMED = 10


class Backlog(NamedTuple):
    waiting: int = 0
    refused: dict[str, str] = {}  # noqa: RUF012  # the reason for each, which may quote a conversation
    deletions: int = 0
    trouble: str = ""  # at the worker's last pass

    @classmethod
    def of(cls, tables: Tables, node: str, owners: Sequence[str]) -> Backlog:
        if not node:
            return cls()
        outbox, state = Outbox(tables), NodeState(tables, node)
        stale = sum(count for place, count in state.stale_counts().items() if place != NOTES_PLACE)
        deletions = stale or int(bool(state.stale_counts() or state.pending_erase or state.has_journal()))
        return cls(outbox.waiting(owners), outbox.refused(owners), deletions, state.get(TROUBLE) or "")

    @property
    def refusal(self) -> str | None:
        if not self.refused:
            return None
        more = f" and {len(self.refused) - _MOST_NAMED} more" if len(self.refused) > _MOST_NAMED else ""
        ids = ", ".join(islice(self.refused, _MOST_NAMED))
        return f"The node refused {len(self.refused)} write(s), which are safe in the store: {ids}{more}."


def backlogs_of(memory: Memory, tables: Tables) -> list[Backlog]:
    return [Backlog.of(tables, node, memory.owners_for(node, tables)) for node in memory.nodes]


def places_of(memory: Memory, node: str, tables: Tables) -> list[str]:
    """Whatever hides something comes before what it hides, and a turn's origin before the turn."""
    assets = (DEFAULT_MEMORY, *(agent.memory_asset for agent in memory.nodes[node]))
    facts = [*map(facts_place, assets), *tables.places(FACT, TRIPLE), *NodeState(tables, node).stale_counts()]
    return [*dict.fromkeys(place for place in facts if place not in ANCHORS), NOTES_PLACE, TURNS_PLACE]


def count_lost(store: Store, key: str, node: Node, facts: Asset) -> int:
    """About how many turns and facts the node was given and no longer has."""
    lost = 0
    for place, anchors_for_each in ((TURNS_PLACE, 2), (facts_place(facts), 1)):
        if expected := store.read(partial(expected_anchors, node=key, place=place)):
            lost += math.ceil(max(0, expected - count_anchors(node, place)) / anchors_for_each)
    return lost


def caveats_of(memory: Memory, tables: Tables) -> list[str]:
    """Why the store may lack something."""
    unread = [key for key in memory.nodes if not NodeState(tables, key).get(HAS_BEEN_READ)]
    if memory.gaps or not (unread and tables.note(UPGRADED)):
        return list(memory.gaps)
    cause = NodeState(tables, unread[0]).get(TROUBLE) or "That goes on in the background."
    return [f"What the node held before the upgrade has not all been taken in yet. {cause}"]


def aside_caveats(memory: Memory) -> list[str]:
    """For whoever deletes something."""
    aside = memory.store.files.aside
    return [f"The files that were set aside in {aside} may still hold it. Delete them."] if disk.names_in(aside) else []
