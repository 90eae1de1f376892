"""What a hook does on each occasion. Each step yields its answer as early as it can, and imports the rest later."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..choices import Choices
from ..recall.audience import Answer, Audience
from ..settings import Settings
from ..shared import disk
from ..shared.connections import PROBE_EVENT
from ..shared.errors import DkgError
from ..shared.text import Json, well_formed
from ..store.database import WAIT_SECONDS, store_of
from ..store.notes import HOOKS_HAVE_RUN
from ..store.recollections import FAILURE, PROMPT, START, anchor_of
from .callers import connection_of
from .hosts import EVENTS, STOP, Event
from .locks import locked

_SECONDS_FOR_THE_LAST_HOOK = 1


def handle(agent: str, known: Json, content: bytes, answer: BinaryIO) -> None:
    """`known` has the fields that the host's input may lack. `answer` is closed as early as can be."""
    event = EVENTS.get(agent, Event)({**known, **(disk.load_object(content) or {})})
    steps = _steps(agent, event)
    try:
        output = next(steps, "")
    except Exception as error:  # whatever it is, the developer should know that memory did not work
        trouble = str(error) if isinstance(error, (DkgError, OSError)) else f"It failed unexpectedly: {error!r}"
        output = event.output(for_developer=_told(trouble))
    with suppress(BrokenPipeError):  # the host has given up
        with answer:
            answer.write(output.encode())
        event.was_answered = True
    list(steps)


def _steps(agent: str, event: Event) -> Iterator[str]:
    # An agent may have been removed while a session still has the hook.
    if agent not in EVENTS or not event.is_for_us() or not (connection := connection_of(agent)):
        return
    settings = connection.settings(**{"cwd": Path(event.folder())} if event.folder() else {})
    if event.name == PROBE_EVENT:
        yield json.dumps({"config": str(settings.path)})
    elif event.occasion and settings.has_hooks:
        yield from _STEPS[event.occasion](
            event, settings.replace(is_ephemeral=event.is_ephemeral(), visited=event.visited())
        )


def _start(event: Event, settings: Settings) -> Iterator[str]:
    from ..cli.notices import notify_desktop, take_notices
    from ..sync.waking import wake

    source = event.text("source")
    notices = take_notices(settings, settings.account.typed_command) if event.is_watched() else []
    with _audience_of(event, settings) as audience:
        try:
            _follow_context(event, audience)
            if event.follows_compaction():
                audience.start_over(was_compacted=True)
            elif source in event.forgetful_starts:
                audience.lose_its_start(until_a_prompt=source in event.ignored_starts)
            # A fork has its parent's.
            answer = Answer(START) if source in ("fork", *event.ignored_starts) else audience.at_start()
        except DkgError as error:
            yield event.output(for_developer="\n".join([*notices, _told(str(error))]))
        else:
            yield event.output(answer.block, "\n".join(notices))
            _note_given(event, audience, answer)
    _note_hooks(settings)
    wake(settings.account)
    notify_desktop(settings)  # which does nothing if the session has just shown it


def _prompt(event: Event, settings: Settings) -> Iterator[str]:
    noting = locked(settings, _noting(event), _SECONDS_FOR_THE_LAST_HOOK, shared=True)  # which a Stop waits for
    with noting, _audience_of(event, settings) as audience:
        _follow_context(event, audience)
        is_due = bool(event.ignored_starts) and audience.finds_its_start_due()
        is_due |= audience.finds_loss(*map(event.last_place_of, (event.compaction_sign, event.rewind_sign)))
        answers = [audience.at_start()] if is_due else []
        answers, asked_at = [*answers, audience.at_prompt(event.prompt())], time.time()
        try:
            choices, trouble = Choices.read(settings.account), ""
            if not (event.session_id and event.turn_id):
                raise DkgError(f"This turn is not stored: {settings.agent} gave it no id. Update that program.")
        except DkgError as error:
            trouble = _told(str(error))
        yield event.output("\n".join(filter(None, (one.block for one in answers))), trouble)
        from ..capture.consent import may_store_turn
        from ..capture.watch import Watch
        from ..sync.waking import wake_if_due

        if not trouble and may_store_turn(settings, choices, asked_at, time.time()):
            Watch(settings, event.transcript).add_prompt(event.turn_id, event.session_id)
        _note_given(event, audience, *answers)
    _note_hooks(settings)
    wake_if_due(settings.account)


def _failure(event: Event, settings: Settings) -> Iterator[str]:
    has_failed, output = event.outcome()
    if output:
        with _audience_of(event, settings) as audience:
            answer = audience.at_failure(event.command(), output, has_failed=has_failed)
            yield event.output(answer.block)
            _note_given(event, audience, answer)


def _stop(event: Event, settings: Settings) -> Iterator[str]:
    from ..capture.consent import why_nothing_is_stored
    from ..capture.following import FOLLOWERS, follow

    # An earlier state of the turn may have to be taken back, so the folders that it went to are judged later.
    if settings.store_turns and not why_nothing_is_stored(settings.replace(visited=()), Choices.read(settings.account)):
        # The prompt's hook may still be waiting for the store, with its note of this turn.
        for seconds in (_SECONDS_FOR_THE_LAST_HOOK, WAIT_SECONDS):
            with locked(settings, _noting(event), seconds) as is_noted:
                if is_noted:
                    break
            yield ""
        for _pause in FOLLOWERS.get(settings.agent, follow)(settings, event.transcript, event.turn_id, event.answer()):
            yield ""


_STEPS = {START: _start, PROMPT: _prompt, FAILURE: _failure, STOP: _stop}


@contextmanager
def _audience_of(event: Event, settings: Settings) -> Iterator[Audience]:
    """A session's hooks take turns, since each notes what it gave only after its answer."""
    anchor = anchor_of(settings.name, event.session_id, event.sub_agent)
    with locked(settings, anchor, _SECONDS_FOR_THE_LAST_HOOK):  # at worst, something is shown twice
        yield Audience(settings, anchor, "" if event.sub_agent else event.session_id)


def _follow_context(event: Event, audience: Audience) -> None:
    if fork := event.fork():
        audience.inherit(fork)
    for period in event.undone():
        audience.take_back(*period)


def _noting(event: Event) -> str:
    return well_formed(f"noting {event.session_id}")


def _note_given(event: Event, audience: Audience, *answers: Answer) -> None:
    for answer in answers if event.was_answered else ():
        audience.note(answer)


def _note_hooks(settings: Settings) -> None:
    """For health and `status`, since a host may not run them."""
    store_of(settings.account).update_note(settings.note_name(HOOKS_HAVE_RUN), True)


def _told(trouble: str) -> str:
    return f"DKG memory: {trouble}"
