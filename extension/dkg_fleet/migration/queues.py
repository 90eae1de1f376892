"""The queues of releases 1.0.0 and 1.1.0: schemas/prime-unsent-turn.schema.json, schemas/hermes-unsent.schema.json."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..capture.known_secrets import known_secrets
from ..memory import Memory
from ..settings import Settings
from ..shared import disk
from ..shared.earlier_files import ERASE_MARKER, QUEUE, queued
from ..shared.ownership import FORMAT_VERSION
from ..shared.text import Json, as_object, as_text
from ..store.database import Store
from ..store.edits import BadEditError, Edit
from ..store.entries import Entry, short_id, stamp
from ..store.facts import apply_edit
from ..store.intake import Intake, masked_entry
from ..store.removals import bury_id
from ..store.replication import NodeState
from ..store.tables import Tables
from ..store.turns import add_turn, as_name, session_of, turn_of_record
from ..sync.backlog import HAS_BEEN_READ
from .files import Files

_POSTPONED, _LAST_TAKEN = "postponed removals ", "last queued write"


def take_in(memory: Memory, files: Files) -> None:
    for state_dir in memory.state_dirs:
        settings, folder = _settings_of(memory, state_dir), state_dir.parent / QUEUE
        for path in queued(state_dir.parent):
            try:
                with suppress(FileNotFoundError):  # a session of that release has just sent it
                    _take(memory.store, settings, path)
            except (BadEditError, ValueError):
                files.set_aside(path)
            files.remove(path)
        for marker in folder.glob(f"{ERASE_MARKER}*"):
            files.remove(marker)
        files.remove_if_empty(folder)


def apply_postponed(tables: Tables, agents: Sequence[Settings]) -> None:
    """The removals of facts that only the node had."""
    for settings in agents:
        for arguments, made_at in tables.note(_POSTPONED + settings.name) or ():
            with suppress(BadEditError):  # it names several
                apply_edit(tables, settings, replace(Edit.checked(arguments, []), made_at=made_at))
    tables.delete_notes(_POSTPONED, hold_text=True)


def _take(store: Store, settings: Settings, path: Path) -> None:
    queued_at, record = path.stat().st_mtime, disk.read_object(path)
    if record.get("formatVersion", FORMAT_VERSION) != FORMAT_VERSION:
        raise ValueError(path)
    work: Callable[[Tables], None]
    if isinstance(subjects := record.get("forget"), list):
        work = partial(_forget, [short_id(as_text(subject)) for subject in subjects])
    elif as_object(record.get("turn")):
        work = partial(_add_turn, settings, _turn_in(record, settings, queued_at))
    else:
        work = partial(_edit, settings, as_object(record.get("fact")), queued_at)

    def once(tables: Tables) -> None:
        if tables.note(_LAST_TAKEN) != [str(path), queued_at]:  # a kill may have come before the file was deleted
            work(tables)
            tables.set_note(_LAST_TAKEN, [str(path), queued_at])

    store.write(once)


def _turn_in(record: Json, settings: Settings, queued_at: float) -> Entry:
    body, origin = record["turn"], {key: as_text(value) for key, value in as_object(record.get("origin")).items()}
    keys = {"id": "turnId", "prompt": "userMessage", "reply": "assistantReply", "failure": "failureReason"}
    fields = {**origin, **{ours: as_text(body.get(theirs)) for ours, theirs in keys.items()}, "date": stamp(queued_at)}
    fields |= {"session": session_of(settings.agent, as_text(body.get("sessionId"))), "id": as_name(fields["id"])}
    turn = turn_of_record({**fields, "state": "failed" if body.get("persistenceState") == "failed" else "stored"})
    if not (turn.turn_id and turn.whole_text):
        raise ValueError(turn.id)
    return masked_entry(turn._replace(owner=settings.name), known_secrets(settings))


def _forget(ids: list[str], tables: Tables) -> None:
    for entry_id in ids:
        bury_id(tables, entry_id)


def _add_turn(settings: Settings, turn: Entry, tables: Tables) -> None:
    if known := Intake(tables, NodeState(tables, settings.node_key).pending_erase).take(turn):
        add_turn(tables, turn._replace(date=known.date, hidden=known.hidden))


def _edit(settings: Settings, arguments: Json, queued_at: float, tables: Tables) -> None:
    """Checked again, since release 1.0.0 queued whatever it was given."""
    edit, state = (
        replace(Edit.checked(arguments, known_secrets(settings)), made_at=int(1000 * queued_at)),
        NodeState(tables, settings.node_key),
    )
    if state.pending_erase and state.pending_erase.what == "all" and state.pending_erase.covers("", queued_at):
        return
    if (
        not apply_edit(tables, settings, edit)["removed"]
        and edit.sought
        and settings.use_node
        and not state.get(HAS_BEEN_READ)
    ):
        removal = {"action": "remove", "content": edit.sought, "target": edit.target, "exact": edit.is_exact}
        name = _POSTPONED + settings.name
        tables.set_note(name, [*(tables.note(name) or ()), (removal, edit.made_at - 1)])


def _settings_of(memory: Memory, state_dir: Path) -> Settings:
    """A removed agent has left only its queue."""
    role = f"{state_dir.name.removeprefix('.dkg-adapter-').removesuffix('-agent')}_adapter"
    found = (agent for agent in memory.agents if agent.state_path.parent == state_dir)
    return next(found, None) or Settings.of_no_agent(
        memory.account.home, role, dkg_home=str(memory.account.home / ".dkg")
    )
