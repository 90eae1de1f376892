"""OpenCode's sessions, which are in a database of its own."""

from __future__ import annotations

import math
import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..settings import Settings
from ..shared import disk
from ..shared.clock import Period
from ..shared.connections import opencode_database
from ..shared.text import Json, as_object, as_text
from .drafts import Draft
from .history import Importer
from .remember import note_transcript, remember_turn, removals_of
from .turns import Turn, id_of_prompt
from .watch import Watch
from .work import Step

TITLE = "OpenCode"

_SESSIONS = """SELECT id, directory, time_created, time_updated, coalesce(permission, '') FROM session
WHERE parent_id IS NULL"""
_PARTS = """SELECT message.id, message.time_created, message.data, part.data FROM message
LEFT JOIN part ON message_id = message.id WHERE message.session_id = ? ORDER BY 2, 1, part.id"""
_OURS = re.compile("\n<(?:recalled-memory|organisation-conventions)>\n")


class Session(NamedTuple):
    id: str
    folder: str
    started_at: int
    changed_at: int
    permissions: str


def follow(settings: Settings, transcript: str, _turn_id: str, _answer: str | None) -> Iterator[None]:
    """Stores the turns whose prompts the hook saw."""
    yield
    try:
        turns = watched_turns(settings, transcript)
    except sqlite3.Error:
        note_transcript(settings, TITLE)
        return
    if turns:
        for turn in turns.values():
            remember_turn(settings, turn)
        Watch(settings, transcript).move({}, turns, but=[*turns][-1])
        note_transcript(settings)


def watched_turns(settings: Settings, transcript: str) -> dict[str, Turn]:
    """By the ids of their last prompts. `transcript` is the database, `#` and the session."""
    prompts, (path, _hash, name) = Watch(settings, transcript).read()[0], transcript.rpartition("#")
    if not prompts:
        return {}
    with _opened(Path(path)) as database:
        sessions = map(Session._make, database.execute(f"{_SESSIONS} AND id = ?", (name,)).fetchall())
        turns = (pair for session in sessions for pair in _turns(database, session, removals_of(settings)))
        return {prompt: turn for prompt, turn in turns if prompt in prompts}


def last_message_at(transcript: str) -> float:
    path, _hash, name = transcript.rpartition("#")
    with suppress(sqlite3.Error), _opened(Path(path)) as database:
        query = "SELECT coalesce(max(time_updated), 0) FROM message WHERE session_id = ?"
        return float(database.execute(query, (name,)).fetchone()[0]) / 1000
    return 0


def last_answer_in(transcript: str) -> Period:
    """When it began and ended, or zeros."""
    path, _hash, name = transcript.rpartition("#")
    with suppress(sqlite3.Error), _opened(Path(path)) as database:
        query = "SELECT data FROM message WHERE session_id = ? ORDER BY time_created DESC"
        for (data,) in database.execute(query, (name,)):
            if (message := _object_in(data)).get("role") == "assistant":
                times = as_object(message.get("time"))
                return times.get("created", 0) / 1000, times.get("completed", 0) / 1000
    return 0, 0


def import_past(importer: Importer, _request: object) -> None:
    if not (path := opencode_database(importer.settings.home)).is_file():
        return
    try:
        with _opened(path) as database:
            for session in map(Session._make, database.execute(f"{_SESSIONS} ORDER BY time_created").fetchall()):
                turns = (turn for _prompt, turn in _turns(database, session, importer.removals))
                is_new = importer.progress(session.id).get("changedAt") != session.changed_at
                if is_new and not importer.take(session.id, session.folder, "", turns):
                    importer.note_progress(session.id, {"changedAt": session.changed_at})
    except sqlite3.Error:
        importer.damage.note("file that cannot be read", str(path))


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Even a reader would leave the two files of a log behind, where there are none."""
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1&mode=ro"
    with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as database:
        yield database


def _turns(database: sqlite3.Connection, session: Session, removals: Collection[float]) -> Iterator[tuple[str, Turn]]:
    """Each with the id of its last prompt."""
    draft, prompt, is_headless = None, "", '"permission":"question"' in session.permissions  # as `run` denies that
    before = session.started_at - 1  # or the time of the last prompt
    for name, created, about, parts in _messages(database, session.id):
        said = (part for part in parts if part.get("type") == "text" and not part.get("synthetic"))
        text = "\n".join(as_text(part.get("text")) for part in said).strip()
        if about.get("role") != "user":
            if draft and about.get("summary") is not True:
                _take_answer(database, draft, about, text, parts, created / 1000)
        elif text and draft and draft.is_taken_up_by(text, created / 1000, removals):
            draft.add_prompt(id_of_prompt(created, text), text)
            prompt = name
        elif text:
            if turn := draft and draft.turn(is_last=False, is_headless=is_headless):
                yield prompt, turn
            draft, prompt = Draft(session.id, [id_of_prompt(created, text)], [text], created / 1000), name
            draft.undoes.append(((before + 1) / 1000, created / 1000))  # an undo leaves no trace but a gap
        before = created if prompt == name else before
    if turn := draft and draft.turn(is_last=True, is_headless=is_headless):
        yield prompt, turn


def _messages(database: sqlite3.Connection, session_id: str) -> Iterator[tuple[str, int, Json, list[Json]]]:
    """Each one's id, time, fields and parts."""
    for (name, created, message), rows in groupby(database.execute(_PARTS, (session_id,)), key=lambda row: row[:3]):
        yield name, created, _object_in(message), [_object_in(row[3]) for row in rows]


def _take_answer(
    database: sqlite3.Connection, draft: Draft, about: Json, text: str, parts: list[Json], moment: float
) -> None:
    if text:
        draft.answer(text, moment)
    _take_work(database, draft, parts, moment)
    if error := as_object(about.get("error")):
        draft.stop("aborted" if error.get("name") == "MessageAbortedError" else "error")
    elif about.get("finish") not in (None, "tool-calls"):
        draft.stop()


def _take_work(database: sqlite3.Connection, draft: Draft, parts: list[Json], moment: float) -> None:
    for part in (part for part in parts if part.get("type") == "tool"):
        state = as_object(part.get("state"))
        draft.visit(as_text(as_object(state.get("input")).get("workdir")))
        draft.work(moment, *(_steps_in(part.get("tool"), state) if state.get("status") == "completed" else ()))
        if part.get("tool") == "task":
            sub_agent, work = as_text(as_object(state.get("metadata")).get("sessionId")), draft.blank()
            for _name, created, _about, its_parts in _messages(database, sub_agent):
                if moment < created / 1000 <= as_object(state.get("time")).get("end", math.inf) / 1000:
                    _take_work(database, work, its_parts, created / 1000)
            draft.adopt(as_text(part.get("callID")), work)


def _steps_in(tool: object, state: Json) -> list[Step]:
    given, details, times = (as_object(state.get(key)) for key in ("input", "metadata", "time"))
    if tool == "bash":
        code, output = details.get("exit"), _OURS.split(as_text(state.get("output")), maxsplit=1)[0]
        span = (times.get("start", 0) / 1000, times.get("end", 0) / 1000)
        return [Step.ran(as_text(given.get("command")), code if isinstance(code, int) else None, output, span)]
    files = details.get("files") if tool == "apply_patch" else [given] * (tool in ("write", "edit", "multiedit"))
    return [Step(changed=as_text(as_object(one).get("filePath"))) for one in files or ()]


def _object_in(text: object) -> Json:
    return disk.load_object(as_text(text).encode(errors="replace")) or {}
