"""What releases 1.0.0 and 1.1.0 kept in an agent's state folder while it ran. Each has a schema in schemas/."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path

from ..memory import Memory
from ..settings import Settings
from ..shared import disk
from ..shared.earlier_files import DISPATCHES, HISTORY, IN_STATE_DIR, NOTICES, PROGRESS, PROMPTS
from ..shared.text import Json
from ..store.dispatch_records import DispatchRecords
from ..store.notes import HOOKS_HAVE_RUN, SERVICE_PROGRESS, TOLD
from ..store.tables import Tables
from .files import Files


def take_in(memory: Memory, files: Files) -> None:
    """Two are not taken. The transcript has each waiting prompt, and without the ledger an import mends the dates."""
    for state_dir in (folder for folder in memory.state_dirs if not folder.is_symlink()):
        for agent in (agent for agent in memory.agents if agent.state_path.parent == state_dir):
            if any(os.path.lexists(state_dir / name) for name in IN_STATE_DIR if name != HISTORY):
                memory.store.write(partial(_take_notes, agent, state_dir))
            records = DispatchRecords(agent, memory.store)
            for path in _files_in(state_dir / DISPATCHES):
                records.put(path.stem, _content(path), path.stat().st_mtime)
            records.expire()
        for name in IN_STATE_DIR:
            files.remove(state_dir / name)


def _take_notes(agent: Settings, state_dir: Path, tables: Tables) -> None:
    notes = {
        agent.note_name(TOLD): _content(state_dir / NOTICES),
        agent.note_name(SERVICE_PROGRESS): _content(state_dir / PROGRESS),
    }
    for name, value in {**notes, agent.note_name(HOOKS_HAVE_RUN): (state_dir / PROMPTS).is_dir()}.items():
        if value and tables.note(name) is None:
            tables.set_note(name, value)


def _files_in(folder: Path) -> list[Path]:
    return [] if folder.is_symlink() else sorted(folder.glob("[!.]*.json"))


def _content(path: Path) -> Json:
    return {key: value for key, value in disk.read_object(path).items() if key != "formatVersion"}
