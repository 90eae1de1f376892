"""How an agent's memory is doing, as `status` and health both report it. Finding that out writes nothing."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from .settings import Settings
from .shared import earlier_files
from .shared.client import Node
from .shared.errors import DkgError, Fault
from .shared.paths import COMMAND
from .store.database import store_of
from .store.notes import HOOKS_HAVE_RUN, RECALL_WAS_LATE, UNREADABLE
from .store.tables import Tables
from .sync.backlog import Backlog, count_lost
from .sync.probe import fault_in_replica

_STORE_FIX = "Until then, nothing is recalled or stored."
_READER_FIX = f"Upgrade dkg.fleet. `{COMMAND} import --history` then brings in what was missed."


class Condition(NamedTuple):
    store_faults: list[Fault]
    backlog: Backlog = Backlog()
    was_late: bool = False
    hooks_have_run: bool = False
    transcript_faults: Sequence[Fault] = ()

    @classmethod
    def of(cls, settings: Settings) -> Condition:
        store = store_of(settings.account, is_read_only=True)
        faults = list(store.files.faults())

        def read(tables: Tables) -> Condition:
            backlog = Backlog.of(tables, settings.node_key, [settings.name])
            backlog = backlog._replace(waiting=backlog.waiting + len(earlier_files.queued(settings.agent_dir)))
            topics = (RECALL_WAS_LATE, HOOKS_HAVE_RUN, UNREADABLE)
            was_late, have_run, program = (tables.note(settings.note_name(topic)) for topic in topics)
            unreadable = Fault(
                f"The last turn was not stored: the transcript of {program} cannot be read.", _READER_FIX
            )
            return cls(
                faults, backlog, bool(was_late), bool(have_run), [unreadable] * bool(program and settings.has_hooks)
            )

        try:
            return store.read(read)
        except DkgError as error:
            return cls([*faults, Fault(str(error), _STORE_FIX)])


def examine_node(settings: Settings, node: Node) -> tuple[Fault | None, int]:
    """Why it cannot keep the copy, or else how many entries it has lost. Raises DkgError if it does not answer."""
    if fault := fault_in_replica(node):
        return fault, 0
    if any(settings.account.config.glob(f"{earlier_files.JOURNALS}/*/kept-*.json")):
        detail = "An erase of an earlier release is not finished, so a part of memory may be only in its journal."
        return Fault(detail, f"The next session finishes it, and so does `{COMMAND} erase`."), 0
    with suppress(DkgError):  # the store's own fault is reported
        return None, count_lost(
            store_of(settings.account, is_read_only=True), settings.node_key, node, settings.memory_asset
        )
    return None, 0
