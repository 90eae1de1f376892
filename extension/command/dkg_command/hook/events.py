"""What a hook does. Each step yields its answer to the host, and does the rest while the host goes on."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from dkg_runtime import disk
from dkg_runtime.choices import Choices
from dkg_runtime.coding_agents import PROBE_EVENT
from dkg_runtime.errors import DkgError
from dkg_runtime.memory.consent import may_store_turn
from dkg_runtime.memory.index.entries import Hit
from dkg_runtime.memory.mirror.follower import Follower
from dkg_runtime.memory.mirror.view import sources_of
from dkg_runtime.memory.recall import DEADLINE_SECONDS, recall
from dkg_runtime.memory.reminder import block_of
from dkg_runtime.memory.turns import Turn
from dkg_runtime.memory.waiting_prompts import WaitingPrompts
from dkg_runtime.settings import Settings
from dkg_runtime.text import Json, well_formed

from ..callers import connection_of
from .hosts import EVENTS, Event

MOST_BYTES = 9000  # the hosts cut what is longer than 10,000


def handle(agent: str, content: bytes, answer: BinaryIO) -> None:
    """`answer` is closed as early as can be."""
    steps = _steps(agent, disk.load_object(content) or {})
    try:
        output = next(steps, {})
    except Exception as error:  # whatever it is, the developer should know that memory did not work
        output = _told(str(error) if isinstance(error, (DkgError, OSError)) else f"It failed unexpectedly: {error!r}")
    with suppress(BrokenPipeError), answer:
        answer.write(json.dumps(output).encode() if output else b"")
    next(steps, None)


def _steps(agent: str, fields: Json) -> Iterator[Json]:
    if agent not in EVENTS or not (event := EVENTS[agent](fields)).is_developers():
        return
    if not (connection := connection_of(agent)):  # removed, while a session still has the hook
        return
    settings = connection.settings(**{"cwd": Path(event.folder())} if event.folder() else {})
    if event.name == PROBE_EVENT:
        yield {"config": str(settings.path)}
    elif event.name in _STEPS and settings.has_hooks:
        yield from _STEPS[event.name](
            event, replace(settings, is_ephemeral=event.is_ephemeral(), visited=event.visited())
        )
        _keep_up(settings)


def _start(event: Event, settings: Settings) -> Iterator[Json]:
    from dkg_runtime.controls.notices import notify_desktop, take_notices  # which no prompt should wait for

    WaitingPrompts(settings).prepare()
    notices = take_notices(settings, settings.account.typed_command) if event.is_watched() else []
    yield {"systemMessage": "\n".join(notices)} if notices else {}
    notify_desktop(settings)  # which does nothing if the session has just shown it


def _prompt(event: Event, settings: Settings) -> Iterator[Json]:
    prompt, asked_at, waiting = event.text("prompt"), time.time(), WaitingPrompts(settings)
    block = _fitting(recall(settings, prompt, DEADLINE_SECONDS, without_session=event.session_id))
    output = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": block}} if block else {}
    try:
        waiting.prepare()
        is_stored = _may_store(event, settings)
    except (DkgError, OSError) as error:
        output, is_stored = {**output, **_told(str(error))}, False
    if not is_stored:
        yield output
        return
    with waiting.adding(event.session_id, event.turn_id, prompt, asked_at):
        yield output


def _stop(event: Event, settings: Settings) -> Iterator[Json]:
    from dkg_runtime.memory.outbox import Outbox  # which no prompt should wait for

    with WaitingPrompts(settings).taking(event.session_id, event.turn_id) as asked:
        if asked and _may_store(event, settings) and event.was_typed():
            reply = event.text("last_assistant_message")
            Outbox(settings).put_turn(Turn(event.session_id, event.turn_id, asked.text, reply, asked_at=asked.at))
    yield {}


_STEPS = {"SessionStart": _start, "UserPromptSubmit": _prompt, "Stop": _stop}


def _keep_up(settings: Settings) -> None:
    """These hosts have no process of ours that lasts, so each hook empties the queue and fills the index."""
    from dkg_runtime.memory.outbox import Outbox

    Outbox(settings).deliver()
    Follower.of(settings).ask(settings, sources_of(settings)).done.wait()


def _may_store(event: Event, settings: Settings) -> bool:
    if not (event.session_id and event.turn_id):
        raise DkgError(f"This turn is not stored: {settings.agent} gave it no id. Update that program.")
    return may_store_turn(settings, Choices.read(settings.account), time.time(), time.time())


def _fitting(hits: list[Hit]) -> str:
    """Whole hits are left out, since a block that is cut would lose its closing tag."""
    kept: list[Hit] = []
    for hit in hits:
        if len(well_formed(block_of([*kept, hit]) or "").encode()) <= MOST_BYTES:
            kept.append(hit)
    return well_formed(block_of(kept) or "")


def _told(trouble: str) -> Json:
    return {"systemMessage": f"DKG memory: {trouble}"}
