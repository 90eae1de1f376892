"""The turns in a session's messages."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from ...settings import Settings
from ...shared import disk
from ...shared.text import Json, as_object, as_text
from ..drafts import Draft
from ..folders import folders_entered, folders_written_in
from ..turns import Turn, id_of_prompt
from ..work import Step
from . import prompts
from .sessions import Database, Message, Session

_INTERRUPT = "Operation interrupted"
_TASK = re.compile(r"\b(?:deleg|proc)_\w+")
_MOST_TASKS = 50


def node_name_of(profile: str, home: Path, session_id: str) -> str:
    """The node's name for a session of the profile in `home`."""
    digest = hashlib.sha256(bytes(home)).hexdigest()[:12]
    return f"hermes:dkg:profile-{profile}:home-{digest}:{re.sub('[^A-Za-z0-9._:-]+', '-', session_id)[:256]}"


class HermesReader:
    def __init__(self, settings: Settings, database: Database, session: Session, draft: Draft | None = None) -> None:
        self._settings, self._database, self._draft = settings, database, draft
        self._calls: dict[str, tuple[str, Json, float]] = {}  # by id: the tool, its arguments, and when it began
        self._undos_in = cache(database.undos_in)
        self._tasks: dict[str, Draft] = {}
        # Since when each turn has been the one at work.
        self._resumptions: list[tuple[float, Draft | None]] = [(0, draft)]
        self._folder = session.folder  # of the terminal, which keeps it from one command to the next

    def turns(self, messages: Iterable[Message], removals: Collection[float]) -> Iterator[Turn]:
        """One that goes on after others comes again."""
        for message in messages:
            before = self._draft
            self._take(message, removals)
            if before is not self._draft:
                self._resumptions = [*self._resumptions[-_MOST_TASKS:], (message.moment, self._draft)]
                yield from filter(None, [before and before.turn(is_last=False)])
        yield from filter(None, [self._draft and self._draft.turn(is_last=True)])

    def _take(self, message: Message, removals: Collection[float]) -> None:
        text, draft = message.text.strip(), self._draft
        if text.startswith(prompts.SUMMARY):
            return
        if message.role == "user":
            self._take_prompt(text, message, removals)
        elif draft and message.role == "assistant":
            if draft.delegations:
                self._adopt_delegated_work(draft, message)
            self._take_answer(draft, text, message)
        elif draft and (call := self._calls.pop(message.call_id, None)):
            self._take_result(draft, *call, message)

    def _take_prompt(self, text: str, message: Message, removals: Collection[float]) -> None:
        draft = self._draft
        if text.startswith((prompts.DELEGATION, prompts.BACKGROUND_COMMAND)):
            task = "".join(_TASK.findall(text)[:1])
            self._draft = draft = self._tasks.get(task)
            if draft:
                draft.resume(was_delegated=task in draft.delegations)
                draft.delegations.discard(task)
                self._adopt_delegated_work(draft, message)
        elif not text.startswith(prompts.SENT_BACK):
            turn_id, typed = id_of_prompt(round(1000 * message.moment), text), prompts.typed_text(text)
            undone_since = self._undos_in(message.session_id).get(message.number, 0)
            if draft and not undone_since and draft.is_taken_up_by(typed, message.moment, removals):
                draft.add_prompt(turn_id, typed)
                return
            name = node_name_of(self._settings.profile, self._settings.agent_dir, message.session_id)
            self._draft = Draft(name, [turn_id], [typed], message.moment, may_have_another_id=True)
            self._draft.undoes += [(undone_since, message.moment)] if undone_since else []
            self._draft.visit(self._folder)

    def _take_answer(self, draft: Draft, text: str, message: Message) -> None:
        if text.startswith(_INTERRUPT):
            draft.stop("aborted")
            return
        if text:
            draft.answer(text, message.moment)
        for call in message.tool_calls:
            function = as_object(call.get("function"))
            arguments = disk.load_object(as_text(function.get("arguments")).encode(errors="replace")) or {}
            self._calls[as_text(call.get("id"))] = as_text(function.get("name")), arguments, message.moment
            draft.work(message.moment)
        if text and not message.calls:
            draft.stop()

    def _take_result(self, draft: Draft, tool: str, arguments: Json, began: float, message: Message) -> None:
        result, command = _result_in(message.text), as_text(arguments.get("command"))
        changed = result.get("files_modified")
        steps = [Step(changed=path) for path in map(as_text, changed if isinstance(changed, list) else ()) if path]
        is_background = tool == "delegate_task" or bool(arguments.get("background"))
        for task in _TASK.findall(message.text)[:1] if is_background else ():
            self._tasks = dict([*self._tasks.items(), (task, draft)][-_MOST_TASKS:])
            draft.delegations.update([task] * (tool == "delegate_task"))
        if tool == "delegate_task":
            self._adopt_delegated_work(draft, message)
        elif tool == "terminal" and command and isinstance(code := result.get("exit_code"), int):
            output = "\n".join(as_text(result.get(key)) for key in ("output", "error"))
            steps.append(Step.ran(command, None if is_background else code, output, (began, message.moment)))
            draft.visit(as_text(arguments.get("workdir")))
            self._follow_terminal(draft, steps[-1].command)
        draft.work(message.moment, *steps)

    def take_work(self, messages: Iterable[Message]) -> None:
        """Of a sub-agent."""
        for message in (one for one in messages if one.role != "user"):
            self._take(message, ())

    def _adopt_delegated_work(self, draft: Draft, until: Message) -> None:
        for child in self._database.delegated_by(until.session_id):
            if child.started_at <= until.moment and self._at_work(child.started_at) is draft:
                reader = HermesReader(self._settings, self._database, child, work := draft.blank())
                reader.take_work(self._database.messages([child]))
                draft.adopt(child.id, work, until.moment)

    def _at_work(self, moment: float) -> Draft | None:
        return next((draft for since, draft in reversed(self._resumptions) if since < moment), None)

    def _follow_terminal(self, draft: Draft, command: str) -> None:
        """Hermes does not record where it went."""
        home = self._settings.home
        start = self._folder or str(home)
        draft.folders = dict.fromkeys(folders_written_in(command, start, home)) | draft.folders
        for folder in folders_entered(command, start, home):
            self._folder = folder
            draft.visit(folder)


def _result_in(text: str) -> Json:
    """Hermes may add a note after it."""
    with suppress(ValueError, RecursionError):
        return as_object(json.JSONDecoder().raw_decode(text)[0])
    return {}
