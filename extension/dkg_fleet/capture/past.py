"""Importing the past sessions of any of the agents."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .. import access_log
from ..settings import Settings
from ..shared.errors import DkgError
from ..shared.prime_sessions import session_root
from ..shared.text import Json
from ..store.database import Store
from ..store.notes import HISTORY
from . import opencode
from .damage import Damage
from .hermes.audience import OWN_PLATFORMS, Chat
from .hermes.reader import HermesReader
from .hermes.sessions import FILE_NAME, Database, Session
from .history import Importer
from .lines import open_transcript
from .nesting import Launches
from .prime.history import FamilyImporter
from .prime.places import Places
from .prime.selection import Selection
from .reader import Reader, fits, transcripts_in
from .readers import READERS

_LAUNCHES = f"{HISTORY}launches"
_TITLES = {
    "prime": "Prime Agent",
    "hermes": "Hermes",
    "opencode": opencode.TITLE,
    **{name: reader.title for name, reader in READERS.items()},
}


class Request(NamedTuple):
    settings: Settings
    # For Prime Agent alone:
    root: Path | None = None
    selection: Selection = Selection.of(None, None)
    flaws: Sequence[tuple[str, str]] = ()


def import_sessions(store: Store, requests: Sequence[Request], by: str, *, is_dry: bool) -> list[Json]:
    """The outcome of each. Files go in the order in which they began, so a launch is known before its session."""
    known = Launches(store.read(lambda tables: tables.note(_LAUNCHES)) or ())
    launches = Launches(known.spans, are_wanted=any(one.settings.agent in READERS for one in requests))

    def note_launches() -> None:
        if launches.spans != known.spans and not is_dry:
            store.write(lambda tables: tables.set_note(_LAUNCHES, sorted(launches.spans)))
            known.spans |= launches.spans

    importers, files = [], list[tuple[float, Path, Importer]]()
    for request in requests:
        agent = request.settings.agent
        importers.append(one := Importer(request.settings, store, launches, Damage(_TITLES[agent]), is_dry=is_dry))
        if agent in READERS:
            files += () if one.obstacle else _changed_files(one)
        elif not one.obstacle:
            _OTHER_IMPORTS[agent](one, request)
            note_launches()
    for _started_at, path, importer in sorted(files, key=lambda file: file[0]):
        _import_file(importer, path)
        note_launches()
    if (total := sum(importer.imported for importer in importers)) and not is_dry:
        access_log.record(requests[0].settings.account, by, "import", f"{total} turn(s) from past sessions")
    return [importer.outcome for importer in importers]


def _import_prime(importer: Importer, request: Request) -> None:
    settings, flaws = request.settings, list(request.flaws)
    try:
        root = request.root or session_root(settings.agent_dir, settings.home, None, flaws)
    except DkgError:  # the other agents' sessions are still imported
        flaws.append(("relative sessionDir, whose folders prime_history can be given", str(settings.agent_dir)))
        root = settings.agent_dir / "sessions"
    for flaw in flaws:
        importer.damage.note(*flaw)
    FamilyImporter(importer, request.selection).run(Places(root, settings.agent_dir, settings.home, importer.damage))


def _import_hermes(importer: Importer, _request: Request) -> None:
    if not (path := importer.settings.agent_dir / FILE_NAME).is_file():
        return
    version = ""
    try:
        with Database.opened(path) as database:
            version = database.version
            for session in database.sessions():
                _import_hermes_session(importer, database, session)
    except sqlite3.Error:
        importer.damage.note(f"file that cannot be read, {version}".rstrip(", "), str(path))


def _import_hermes_session(importer: Importer, database: Database, session: Session) -> None:
    settings, (count, moment) = importer.settings, database.size_of(session)
    if importer.progress(session.id).get("size") == [count, moment] or session.is_delegated or not count:
        return
    line = database.lineage(session)
    if not all(
        one.source in OWN_PLATFORMS or Chat.of(one.source, one.chat).is_with_one_of(settings.chat_owners)
        for one in line
    ):
        return
    reader = HermesReader(settings, database, line[0])
    turns = reader.turns(database.messages(line), importer.removals)
    if not importer.take(session.id, line[0].folder, session.branch, turns):
        importer.note_progress(session.id, {"size": [count, moment]})


def _changed_files(importer: Importer) -> Iterator[tuple[float, Path, Importer]]:
    kind = READERS[importer.settings.agent]
    for path in transcripts_in(importer.settings.agent_dir, kind):
        progress = importer.progress(str(path))
        try:
            if path.suffix != ".jsonl":
                importer.damage.note(kind.other_format, str(path))
            elif progress.get("size") != path.stat().st_size or progress["isOpen"]:
                with open_transcript(str(path)) as stream:
                    header = kind(stream, {}).header
                yield header.started_at if header else 0, path, importer
        except OSError:
            importer.damage.note("unreadable file", str(path))


def _import_file(importer: Importer, path: Path) -> None:
    name, cursor = str(path), importer.progress(str(path))
    try:
        with open_transcript(name) as stream:
            size = os.fstat(stream.fileno()).st_size
            is_new = not (fits(cursor, stream) and cursor["offset"])
            reader = READERS[importer.settings.agent](stream, {} if is_new else cursor)
            _take(importer, name, reader, size, is_new=is_new)
    except OSError:
        importer.damage.note("unreadable file", name)


def _take(importer: Importer, name: str, reader: Reader, size: int, *, is_new: bool) -> None:
    folder, branch = (reader.header.folder, reader.header.branch) if reader.header else ("", "")
    turns = reader.turns(importer.removals)
    is_open = importer.take(name, folder, branch, turns, lambda: {**reader.cursor, "isOpen": True})
    is_sub_agents = reader.header and reader.header.is_sub_agents
    if is_new and reader.has_sign_of_an_answer and not (is_sub_agents or (reader.header and reader.asked)):
        importer.damage.note(f"file in a format that is not known, of version {reader.version or '?'}", name)
        importer.note_progress(name, {})
        return
    importer.note_progress(name, {**reader.cursor, "size": size, "isOpen": is_open})
    for kind in sorted(reader.damage):
        importer.damage.note(f"file with a {kind}", name)


_OTHER_IMPORTS: dict[str, Callable[[Importer, Request], None]] = {
    "prime": _import_prime,
    "hermes": _import_hermes,
    "opencode": opencode.import_past,
}
