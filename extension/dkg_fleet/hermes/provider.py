"""The memory provider. It holds nothing that matters: the gateway makes one for each request and never ends it."""

from __future__ import annotations

import logging
import operator
import sqlite3
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from agent.memory_provider import MemoryProvider

from ..capture.hermes.prompts import typed_text
from ..capture.hermes.sessions import FILE_NAME, Database
from ..settings import Settings
from ..shared.errors import DkgError
from ..shared.text import Json
from ..store.database import store_of
from ..store.forks import Fork
from ..sync.waking import wake_if_due
from ..tools.table import TOOLS
from . import failures, host, notices, tools, writes
from .own_memory import Mirror
from .profile import Profile
from .recollection import Recollection, Untold
from .session import Session

_MOST_UNFINISHED_TURNS = 16
_INTRODUCTION = (
    "# DKG memory\n"
    "This machine keeps lasting facts for every agent on it. Save one with dkg_memory, and look for others, "
    "and for past conversations, with memory_search."
)

_log = logging.getLogger(__name__)


class _Start(NamedTuple):
    number: int = 0
    message: str = ""
    asked_at: float = 0
    is_stored_by_the_node: bool = False
    session: Session | None = None
    transcript: Path | None = None
    session_id: str = ""


class DkgMemoryProvider(MemoryProvider):  # type: ignore[misc]
    name = "dkg"

    def __init__(self, profile: Profile) -> None:
        self._profile, self._session, self._mirror = profile, Session(profile), Mirror(profile.home)
        self._told: Json | None = None
        self._session_id, self._latest = "", _Start()
        # A turn is stored on another thread, by when the next may have started.
        self._started: deque[_Start] = deque(maxlen=_MOST_UNFINISHED_TURNS)

    def is_available(self) -> bool:
        return self._profile.is_connected

    def identity_signature(self) -> Json:
        """Later releases make a chat's agent anew when this changes, and so with or without our tools."""
        settings = Session(self._profile, chat=None).settings_if_admitted()
        return {"dkg.chat_owners": settings.chat_owners if settings else []}

    def initialize(self, session_id: str, **told: Any) -> None:
        self._session_id, self._told = session_id, told
        self._session = Session.current(self._profile, told)
        if settings := self._session.settings_if_admitted():
            wake_if_due(settings.account)

    def get_tool_schemas(self) -> list[Json]:
        """Before `initialize`, Hermes asks in order to route calls. The model is offered what we answer after it."""
        session = Session(self._profile, chat=None) if self._told is None else self._session
        return [TOOLS[name].schema() for name in tools.offered(session)]

    def handle_tool_call(self, tool_name: str, args: Json, **_: Any) -> str:
        return tools.call(self._session, tool_name, args)

    def system_prompt_block(self) -> str:
        recollection = self._recollection(self._session_id)
        return f"{_INTRODUCTION}\n{recollection.for_system_prompt(self._untold())}".rstrip() if recollection else ""

    def prefetch(self, query: str, **_: Any) -> str:
        recollection = self._recollection(self._session_id)
        return recollection.for_prompt(typed_text(query), self._untold()) if recollection else ""

    def on_pre_compress(self, messages: list[Json], **_: Any) -> str:
        if recollection := self._recollection(self._session_id):
            recollection.context_was_compressed()
        return ""

    def on_turn_start(self, turn_number: int, message: str, **_: Any) -> None:
        self._store_cut_off_turn()
        told = self._told or {}
        self._session, self._mirror = Session.current(self._profile, told), Mirror(self._profile.home)
        where = self._session, host.transcript(), self._session_id
        self._latest = _Start(turn_number, message, time.time(), host.is_asked_by_the_node(), *where)
        self._started.append(self._latest)
        failures.watch(self._session_id, self._recollection)
        notices.show(self._session, told.get("platform"))

    def sync_turn(self, user_content: str, assistant_content: str, *, session_id: str = "", **_: Any) -> None:
        start = self._take_start(user_content)
        if not (settings := (start.session or self._session).settings_if_admitted()):
            return
        writes.adopt_upstream_queues(settings)
        if assistant_content:
            self._store(settings, start._replace(session_id=session_id or self._session_id), has_ended=True)

    def shutdown(self) -> None:
        self._store_cut_off_turn()

    def on_memory_write(self, action: str, target: str, content: str, metadata: Json | None = None, **_: Any) -> None:
        if settings := self._session.settings_if_admitted():
            try:
                self._mirror.copy(settings, action, target, content, metadata or {})
            except (DkgError, OSError) as error:  # Hermes would log it at the debug level only
                _log.warning("An edit of Hermes' memory is not in DKG memory: %s", error)

    def on_session_switch(self, new_session_id: str, **_: Any) -> None:
        self._session_id = new_session_id
        failures.watch(new_session_id, self._recollection)

    def _recollection(self, session_id: str) -> Recollection | None:
        settings = self._session.settings_if_admitted()
        return Recollection(settings, session_id, has_history=self._latest.number > 1) if settings else None

    def _untold(self) -> Untold:
        with suppress(sqlite3.Error), Database.opened(self._transcript_of(self._latest)) as database:
            compacted, answered_at = database.last_marks(self._session_id)
            took_our_block = compacted and _INTRODUCTION not in database.system_prompt_of(self._session_id)
            return Untold(compacted if took_our_block else 0, answered_at, _fork_in(database, self._session_id))
        return Untold()

    def _transcript_of(self, start: _Start) -> Path:
        return start.transcript or self._profile.home / FILE_NAME

    def _store_cut_off_turn(self) -> None:
        """Hermes tells of no turn that an error or an interrupt has ended."""
        start = self._latest
        if start in self._started and start.session and (settings := start.session.settings_if_admitted()):
            try:
                store_of(settings.account).require_no_long_writer()
                self._store(settings, start, has_ended=False)
            except (DkgError, OSError) as error:
                _log.warning("A turn that was cut off is left to an import: %s", error)

    def _store(self, settings: Settings, start: _Start, *, has_ended: bool) -> None:
        if not start.is_stored_by_the_node:
            is_headless = (self._told or {}).get("platform") == "cli" and not (sys.stdin and sys.stdin.isatty())
            where = self._transcript_of(start), start.session_id
            writes.store_turn(settings, *where, start.asked_at, is_headless=is_headless, has_ended=has_ended)

    def _take_start(self, prompt: str) -> _Start:
        """The last that fits, as a failed turn is never finished. Hermes has cut a skill's prompt down since."""
        started = list(self._started)[::-1]
        same, within = (
            [one for one in started if fits(one.message, prompt)] for fits in (operator.eq, operator.contains)
        )
        if not started:
            return _Start()
        self._started.remove(start := (same or within or started)[0])
        return start


def _fork_in(database: Database, session_id: str) -> Fork | None:
    """Up to the parent's last answer that no undo took. None after a compression, of which we may not have heard."""
    for branch in (one for one in database.sessions(session_id) if one.is_branch):
        compacted, answered_at = database.last_marks(branch.parent_id)
        return None if compacted else Fork(min(answered_at, branch.started_at), branch.parent_id)
    return None
