"""What a turn did: its commands and the paths that it changed. No file's content, and no output but an error's."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..shared.text import Json
from ..shell import calls_in
from ..trouble import names_trouble

MOST_STEPS = 200
LONGEST_COMMAND, LONGEST_ERROR_LINE, MOST_ERROR_LINES = 500, 200, 3

_CUT = "[...]"
_LONGEST_MASKED, _LONGEST_SEARCHED = 4000, 100_000  # characters, which bound the time that a step takes
_HERE_DOCUMENT = re.compile(r"""((?<!<)<<-?[ \t]*['"\\]?([\w.-]+)[^\n]{0,500}\n).*?(?:^[ \t]*\2\b|\Z)""", re.S | re.M)
_WRITTEN_TEXTS = (
    re.compile(
        r"""(\b(?:echo|printf) )(?:'[^']*'|"(?:\\.|[^"\\])*"|[^'";&|>\n])+(?=>>?(?![&>]| ?/dev/)|\| *(?:sudo )?tee\b)"""
    ),
    re.compile(r"""(<<<|\bapply_patch(?= ['"])) *(?:'[^']*'|"(?:\\.|[^"\\])*"|\S+)""", re.S),
    re.compile(r"""('{3}|"{3}).*?(?:\1|\Z)""", re.S),
    re.compile(r"(\.(?:write|append(?=File))\w*\(|\bedit\(|^%%writefile [^\n]*\n).*", re.S),
)
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# What a tool quotes of a source file is indented, numbered or marked.
_QUOTED = re.compile(
    r"\s+(?!\s|\w*(?:Error|Exception|error)(?::|\[)|FAIL\b)|\d+\s*\||(?!--- FAIL)[-+>|=_]|.{0,99}Traceback \("
)
_FROM_A_PROGRAM = re.compile(r"[\w./-]+: |npm |(?:error|fatal)\b")
_VIEWERS = frozenset(
    {"cat", "bat", "head", "tail", "sed", "awk", "nl", "less", "more", "jq", "yq", "grep", "rg", "diff", "cmp", "xxd"}
    | {"git diff", "git show", "git grep", "git blame"}
)


class Step(NamedTuple):
    """A command, or the change of one file."""

    command: str = ""
    exit: int | None = None  # None if the command went on in the background
    error: tuple[str, ...] = ()
    changed: str = ""
    span: tuple[float, float] = (0, 0)  # in which it ran, in Unix seconds

    @classmethod
    def ran(cls, command: str, code: int | None, output: str, span: tuple[float, float] = (0, 0)) -> Step:
        command = _without_content(command.strip())
        return cls(command, code, _error_lines(command, output) if code else (), span=span)


def work_of(steps: Sequence[Step], branch: str, folder: str, mask: Callable[[str], str]) -> Json:
    """As the store and an export have it. Paths below `folder` are relative to it."""

    def stored(step: Step) -> Json:
        if step.changed:
            return {"changed": _cut(mask(step.changed.removeprefix(f"{folder}/")), LONGEST_COMMAND)}
        lines = mask("\n".join(step.error)).splitlines()
        error = {"error": "\n".join(_cut(line, LONGEST_ERROR_LINE) for line in lines)} if lines else {}
        return {"command": _cut(mask(step.command), LONGEST_COMMAND), "exit": step.exit, **error}

    left_out = max(0, len(steps) - MOST_STEPS)
    kept = [*steps[: MOST_STEPS // 4], *steps[MOST_STEPS // 4 + left_out :]]
    work = {"branch": branch and mask(branch), "steps": list(map(stored, kept)), "leftOut": left_out}
    return {name: value for name, value in work.items() if value}


def _without_content(command: str) -> str:
    command = _HERE_DOCUMENT.sub(rf"\1{_CUT}\n\2", command)
    # A text whose end is cut off could no longer be told to go into a file.
    if len(command) > _LONGEST_MASKED:
        command = re.split("""['"]""", command[:_LONGEST_MASKED], maxsplit=1)[0] + _CUT
    for pattern in _WRITTEN_TEXTS:
        command = pattern.sub(rf"\1{_CUT} ", command)
    return command.rstrip()


def _error_lines(command: str, output: str) -> tuple[str, ...]:
    """The first ones that name trouble, and the last. If none does, the last line of all."""
    ends = output if len(output) < 2 * _LONGEST_SEARCHED else output[:_LONGEST_SEARCHED] + output[-_LONGEST_SEARCHED:]
    lines = (line[:_LONGEST_MASKED].rstrip() for line in _TERMINAL_CODE.sub("", ends).splitlines())
    own = [line.strip() for line in lines if line and not _QUOTED.match(line)]
    named = list(dict.fromkeys(filter(names_trouble, own)))
    if _prints_a_file(command):
        named, own = list(filter(_FROM_A_PROGRAM.match, named)), []
    return (*named[:-1][: MOST_ERROR_LINES - 1], *(named or own)[-1:])


def _prints_a_file(command: str) -> bool:
    calls = (call for call in calls_in(command) if not call.is_piped)
    return any(_VIEWERS & {call.program, " ".join([call.program, *call.arguments[:1]])} for call in calls)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - len(_CUT)] + _CUT
