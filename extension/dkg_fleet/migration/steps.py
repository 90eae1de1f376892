"""The order of the migration. Each step deletes its files last, and doing it again changes nothing."""

from __future__ import annotations

from functools import partial

from ..memory import Memory
from ..shared import earlier_files
from ..shared.store_files import UNREAD
from ..store.database import Store
from ..store.replication import NodeState
from ..store.salvage import salvage
from ..store.tables import Tables
from ..sync.backlog import HAS_BEEN_READ, UPGRADED
from . import erasures, indexes, queues, state_files
from .files import Files

_PATIENCE_SECONDS = 3600


def needs_migration(memory: Memory) -> bool:
    return bool(earlier_files.earlier_files(memory.account, memory.state_dirs)) or has_unread(memory.store)


def has_unread(store: Store) -> bool:
    return any(store.files.aside.glob(f"*{UNREAD}"))


def migrate(memory: Memory) -> None:
    """What the nodes hold comes with the first comparison. A damaged store that nobody has read is salvaged too."""
    if not needs_migration(memory):
        return
    with memory.store.files.lock("migration", _PATIENCE_SECONDS):
        salvage(memory.store)
        files = Files(memory)
        if earlier_files.earlier_files(memory.account, memory.state_dirs):
            memory.store.write(lambda tables: tables.set_note(UPGRADED, True))
        for step in (erasures, indexes, queues, state_files):  # what must not come back is first
            step.take_in(memory, files)
    memory.store.scrub()


def finish_migration(memory: Memory, node: str) -> None:
    """Call it when all of the node has been read."""
    if not memory.store.read(lambda tables: NodeState(tables, node).get(HAS_BEEN_READ)):
        memory.store.write(partial(_finish, memory, node))


def _finish(memory: Memory, node: str, tables: Tables) -> None:
    queues.apply_postponed(tables, memory.nodes[node])
    NodeState(tables, node).set(HAS_BEEN_READ, True)
