"""The recall index of release 1.1.0. After a reset of the node, it is the only copy."""

from __future__ import annotations

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Any

from ..batching import batches
from ..capture.known_secrets import known_secrets
from ..capture.masking import masked
from ..memory import Memory
from ..settings import Settings
from ..shared import clock, disk
from ..shared.connections import agent_name
from ..shared.earlier_files import INDEXES, WITNESSES
from ..store.entries import TEAM_FACT, TURN, Entry, Origin
from ..store.intake import Intake, masked_entry
from ..store.places import team_place
from ..store.removals import apply_earlier_removals, bury_id
from ..store.replication import NodeState
from ..store.tables import Tables, unpacked
from ..store.turns import turn_entry
from ..sync.anchors import CHAT
from ..sync.mirror import Record, Withdrawal, record_own
from .files import Files

_ENTRIES = """SELECT kind, place, id, text, reply, date, session, project, agent, profile, subject, predicate, turn_id
FROM entries JOIN threads ON threads.number = entries.number >> 20 WHERE kind != 'document' ORDER BY entries.number"""
_ENTRIES_IN_A_TRANSACTION = 500


def take_in(memory: Memory, files: Files) -> None:
    data = memory.account.data
    for path in sorted(data.glob(f"{INDEXES}/*/index-*.sqlite")):
        agents = [agent for agent in memory.agents if _folder_name(agent) == path.parent.name] or memory.agents
        try:
            with closing(sqlite3.connect(path)) as index:
                _copy(memory, index, agents)
        except (sqlite3.Error, zlib.error, ValueError, TypeError):
            files.set_aside(path)
    files.remove(data / INDEXES)
    files.remove(data / WITNESSES)


def _copy(memory: Memory, index: sqlite3.Connection, agents: Sequence[Settings]) -> None:
    known, names = known_secrets(agents[0]) if agents else [], [agent.name for agent in agents] or [""]
    removals = index.execute("SELECT place, id, text FROM removals").fetchall()
    own = [(name, masked(text, known)) for place, name, text in removals if not place.startswith(team_place(""))]
    memory.store.write(partial(_take_removals, own))
    shared: dict[str, list[Record]] = defaultdict(list)
    for place, name, _text in removals:
        shared[place] += [Withdrawal(name)] if place.startswith(team_place("")) else []
    for rows in batches(index.execute(_ENTRIES), _ENTRIES_IN_A_TRANSACTION):
        entries = []
        for entry in map(_entry_in, rows):
            name = agent_name(*entry.origin[1:])
            if entry.kind == TEAM_FACT:
                shared[entry.place].append(entry)
            else:
                entries.append(masked_entry(entry._replace(owner=name if name in names else names[0]), known))
        memory.store.write(partial(_take_entries, agents, entries))
    for place, records in shared.items():
        if records:
            record_own(memory.store, place, records)


def _entry_in(row: Sequence[Any]) -> Entry:
    entry = Entry(*row[:7])._replace(text=unpacked(row[3]), reply=unpacked(row[4]), date=clock.padded(row[5]))
    entry = entry._replace(origin=Origin(*row[7:10]), subject=row[10], predicate=row[11], turn_id=row[12])
    if entry.kind != TURN:
        return entry
    turn = turn_entry(entry.session, entry.turn_id.removeprefix(CHAT), entry.text, entry.reply, entry.date)
    return turn._replace(origin=entry.origin)


def _take_removals(removals: list[tuple[str, str]], tables: Tables) -> None:
    """One without a text is of a turn."""
    for name in (name for name, text in removals if not text):
        bury_id(tables, name)
    apply_earlier_removals(tables, [(name, text) for name, text in removals if text])


def _take_entries(agents: Sequence[Settings], entries: list[Entry], tables: Tables) -> None:
    intake = Intake(tables, *(NodeState(tables, agent.node_key).pending_erase for agent in agents))
    for entry in entries:
        intake.take(entry)


def _folder_name(settings: Settings) -> str:
    address = settings.daemon_url.rstrip("/").replace("//localhost", "//127.0.0.1")
    return disk.fingerprint(bytes(settings.access.dkg_home) + b"\0" + address.encode())
