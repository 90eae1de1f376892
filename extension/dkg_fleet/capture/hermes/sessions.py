"""The sessions in state.db, and their messages without the copies that a compaction or a branch makes."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, dropwhile
from pathlib import Path
from typing import NamedTuple

from ...shared import disk
from ...shared.text import Json, as_object, as_text

FILE_NAME = "state.db"

_WAIT_SECONDS = 10
_IN_ONE_WRITE_SECONDS = 0.001  # between two rows that no model or tool has run between
_PROMPTS_LOOKED_BACK = 4
_NOT_TEXT = "\0json:"
_KEPT = "(active IS NOT 0 OR compacted)"  # and not undone


class Message(NamedTuple):
    number: int
    session_id: str
    role: str
    content: str
    calls: str
    call_id: str
    moment: float
    finish_reason: str

    @property
    def text(self) -> str:
        if not self.content.startswith(_NOT_TEXT):
            return self.content
        parts = _list_in(self.content.removeprefix(_NOT_TEXT))
        return "\n".join(filter(None, (as_text(part.get("text")) for part in parts)))

    @property
    def tool_calls(self) -> list[Json]:
        return _list_in(self.calls) if self.calls else []


class Session(NamedTuple):
    id: str
    source: str
    folder: str
    branch: str
    parent_id: str
    is_delegated: bool
    is_branch: bool
    was_compressed: bool  # and so goes on in a child
    chat: Json
    started_at: float

    @classmethod
    def of(cls, row: Json) -> Session:
        """Earlier versions lack some of the columns."""
        marks = disk.load_object(as_text(row.get("model_config")).encode()) or {}
        texts = [as_text(row.get(name)) for name in ("id", "source", "cwd", "git_branch", "parent_session_id")]
        kinds = ["_delegate_from" in marks, "_branched_from" in marks, row.get("end_reason") == "compression"]
        chat = {name: row.get(name) for name in ("user_id", "chat_id", "chat_type")}
        return cls._make([*texts, *kinds, chat, row.get("started_at") or 0])


class Database:
    """Each method raises sqlite3.Error for a format that it does not know."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    @classmethod
    @contextmanager
    def opened(cls, path: Path) -> Iterator[Database]:
        """Where nobody has it open, a plain reader would leave SQLite's files beside it."""
        is_in_use = any(os.path.lexists(f"{path}-{ending}") for ending in ("wal", "journal"))
        address = f"{path.absolute().as_uri()}?{'mode=ro' if is_in_use else 'immutable=1'}"
        with closing(sqlite3.connect(address, timeout=_WAIT_SECONDS, uri=True)) as connection:
            connection.text_factory = lambda text: text.decode(errors="replace")
            yield cls(connection)

    @property
    def version(self) -> str:
        with suppress(sqlite3.Error, TypeError, ValueError):
            (version,) = self._execute("SELECT max(version) FROM schema_version").fetchone()
            return f"with version {int(version)} of its database"
        return ""

    def sessions(self, session_id: str | None = None) -> Iterator[Session]:
        return self._sessions("id = ?" if session_id else "? IS NULL", session_id)

    def delegated_by(self, session_id: str) -> list[Session]:
        return [one for one in self._sessions("parent_session_id = ?", session_id) if one.is_delegated]

    def size_of(self, session: Session) -> tuple[int, float]:
        """How many messages it has, and when the last came. An index has both."""
        query = "SELECT count(*), coalesce(max(timestamp), 0) FROM messages WHERE session_id = ?"
        size: tuple[int, float] = self._execute(query, (session.id,)).fetchone()
        return size

    def last_marks(self, session_id: str) -> tuple[int, float]:
        """The number of the last message that was compacted, and the time of the last answer that is kept, or 0."""
        answers = f"timestamp * (role = 'assistant' AND {_KEPT})"
        query = f"SELECT coalesce(max(id * (compacted > 0)), 0), coalesce(max({answers}), 0) FROM messages"
        last: tuple[int, float] = self._execute(f"{query} WHERE session_id = ?", (session_id,)).fetchone()
        return last

    def undos_in(self, session_id: str) -> dict[int, float]:
        """By the number of each prompt that followed an undo, when the first prompt was that this took back."""
        query = f"SELECT id, timestamp, {_KEPT} FROM messages WHERE session_id = ? AND role = 'user' ORDER BY id"
        undos, since = {}, 0.0
        for number, moment, is_kept in self._execute(query, (session_id,)):
            if is_kept and since:
                undos[number] = since
            since = 0 if is_kept else since or moment
        return undos

    def system_prompt_of(self, session_id: str) -> str:
        rows = self._execute("SELECT system_prompt FROM sessions WHERE id = ?", (session_id,))
        return "".join(as_text(text) for (text,) in rows)

    def lineage(self, session: Session) -> list[Session]:
        """From the session that was compressed first, down to this one."""
        line = [session]
        while line[0].parent_id and not line[0].is_branch:
            parent = next(self.sessions(line[0].parent_id), None)
            if not parent or not parent.was_compressed or parent in line:
                break
            line.insert(0, parent)
        return line

    def messages(self, line: list[Session], since: float | None = None) -> Iterator[Message]:
        """Of a lineage. With `since`, from a few prompts before then."""
        ids = [session.id for session in line]
        own, first = f"session_id IN ({', '.join('?' * len(ids))}) AND {_KEPT}", 0
        if since is not None:
            prompts = f"SELECT id FROM messages WHERE {own} AND role = 'user' AND timestamp < ? ORDER BY timestamp DESC"
            (first,) = self._execute(f"{prompts} LIMIT 1 OFFSET ?", (*ids, since, _PROMPTS_LOOKED_BACK)).fetchone() or [
                0
            ]
        texts = (f"coalesce({name}, '')" for name in ("session_id", "role", "content", "tool_calls", "tool_call_id"))
        columns = f"id, {', '.join(texts)}, timestamp, coalesce(finish_reason, '')"
        query = f"SELECT {columns} FROM messages WHERE {own} AND id >= ? ORDER BY id"
        rows: Iterator[Message] = map(Message._make, self._execute(query, (*ids, first)))
        if line[0].is_branch:
            rows = dropwhile(lambda one: self._was_branched(one, line[0]), rows)
        return self._without_repeats(rows, ids)

    def _sessions(self, condition: str, value: str | None) -> Iterator[Session]:
        rows = self._execute(f"SELECT * FROM sessions WHERE {condition}", (value,))
        names = [column[0] for column in rows.description]
        return (Session.of(dict(zip(names, row))) for row in rows)

    def _without_repeats(self, rows: Iterator[Message], ids: list[str]) -> Iterator[Message]:
        """A compaction writes its copies at once, each with its old time or else the present."""
        latest, row = 0.0, next(rows, None)
        for following in chain(rows, [None]):
            if row is None:
                return
            precedes_at_once = following and abs(following.moment - row.moment) < _IN_ONE_WRITE_SECONDS
            if not ((precedes_at_once or row.moment < latest + _IN_ONE_WRITE_SECONDS) and self._repeats(row, ids)):
                yield row
            latest, row = max(latest, row.moment), following

    def _repeats(self, row: Message, ids: list[str]) -> bool:
        earlier = f"session_id IN ({', '.join('?' * len(ids))}) AND id < ? AND (compacted OR session_id != ?)"
        return self._has_like(row, earlier, *ids, row.number, row.session_id)

    def _was_branched(self, row: Message, branch: Session) -> bool:
        """A branch copies the rows without saying why an answer ended, and before anybody could type."""
        is_early = row.moment < branch.started_at + _WAIT_SECONDS and not row.finish_reason
        return is_early and self._has_like(row, "session_id = ?", branch.parent_id)

    def _has_like(self, row: Message, condition: str, *values: object) -> bool:
        alike = "role = ? AND coalesce(content, '') = ? AND (tool_calls IS NULL) = ?"
        query = f"SELECT 1 FROM messages WHERE {condition} AND {alike}"
        return bool(self._execute(query, (*values, row.role, row.content, not row.calls)).fetchone())


def _list_in(text: str) -> list[Json]:
    with suppress(ValueError, RecursionError):
        found = json.loads(text)
        return list(map(as_object, found if isinstance(found, list) else [found]))
    return []
