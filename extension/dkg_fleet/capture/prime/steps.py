"""The commands and edits in the entries of a transcript."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...shared.text import as_object, as_text
from ..peeking import moment_of
from ..work import Step
from .messages import Entry, Message, changes_in, message_in, text_of, without_exit_code

_COMMANDS = {"bash": "command", "ipython": "code"}


def steps_in(entries: Iterable[Entry]) -> Iterator[Step]:
    calls: dict[str, tuple[Entry, float]] = {}
    for entry in entries:
        message = message_in(entry) or {}
        blocks = map(as_object, message["content"]) if isinstance(message.get("content"), list) else ()
        calls |= {as_text(one.get("id")): (one, moment_of(entry)) for one in blocks if one.get("type") == "toolCall"}
        if found := calls.pop(as_text(message.get("toolCallId")) or "\0", None):
            yield from _steps_of(found[0], message, (found[1], moment_of(entry)))


def _steps_of(call: Entry, result: Message, span: tuple[float, float]) -> list[Step]:
    tool, arguments, output = as_text(call.get("name")), as_object(call.get("arguments")), text_of(result)
    has_failed = bool(result.get("isError")) or as_object(result.get("details")).get("status") == "error"
    if changes := changes_in(result):  # then the code holds what was written
        return [Step(changed=path) for path in dict.fromkeys(change.path for change in changes)]
    if tool in ("write", "edit"):
        return [Step(changed=path)] if (path := as_text(arguments.get("path"))) and not has_failed else []
    if not (command := as_text(arguments.get(_COMMANDS.get(tool, "")))):
        return []
    output, code = without_exit_code(output) if has_failed else (output, None)
    return [Step.ran(command, code or int(has_failed), output, span)]
