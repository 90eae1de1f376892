"""What a turn did: its commands and the paths that it changed. No file's content, and no output but an error's."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..shared.text import Json
from .error_lines import error_lines, lacks_a_verdict, shows_a_hidden_failure

MOST_STEPS = 200
LONGEST_COMMAND, LONGEST_ERROR_LINE, MOST_ERROR_LINES = 500, 200, 3

_CUT = "[...]"
_LONGEST_MASKED = 4000  # characters, which bound the time that a step takes
_HERE_DOCUMENT = re.compile(r"""((?<!<)<<-?[ \t]*['"\\]?([\w.-]+)[^\n]{0,500}\n).*?(?:^[ \t]*\2\b|\Z)""", re.S | re.M)
_WRITTEN_TEXTS = (
    re.compile(
        r"""(\b(?:echo|printf) )(?:'[^']*'|"(?:\\.|[^"\\])*"|[^'";&|>\n])+(?=>>?(?![&>]| ?/dev/)|\| *(?:sudo )?tee\b)"""
    ),
    re.compile(r"""(<<<|\bapply_patch(?= ['"])) *(?:'[^']*'|"(?:\\.|[^"\\])*"|\S+)""", re.S),
    re.compile(r"""('{3}|"{3}).*?(?:\1|\Z)""", re.S),
    re.compile(r"(\.(?:write|append(?=File))\w*\(|\bedit\(|^%%writefile [^\n]*\n).*", re.S),
)


class Step(NamedTuple):
    """A command, or the change of one file."""

    command: str = ""
    exit: int | None = None  # None if its end was not seen: it went on in the background, or a filter cut it off
    error: tuple[str, ...] = ()
    changed: str = ""
    span: tuple[float, float] = (0, 0)  # in which it ran, in Unix seconds

    @property
    def ended_at(self) -> float:
        return self.span[1]

    @classmethod
    def ran(cls, command: str, code: int | None, output: str, span: tuple[float, float] = (0, 0)) -> Step:
        command = _without_content(command.strip())
        lines = error_lines(command, output) if code else []
        if code == 0 and shows_a_hidden_failure(command, output):
            lines = error_lines(command, output) or ["It failed."]  # which the exit code does not say
        elif code == 0 and lacks_a_verdict(command, output):
            code = None
        return cls(command, code, tuple(lines[:MOST_ERROR_LINES]), span=span)


def work_of(steps: Sequence[Step], branch: str, shorten: Callable[[str], str], mask: Callable[[str], str]) -> Json:
    """As the store and an export have it. `shorten` gives the path to keep of a changed file."""

    def stored(step: Step) -> Json:
        if step.changed:
            return {"changed": _cut(mask(shorten(step.changed)), LONGEST_COMMAND)}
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


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - len(_CUT)] + _CUT
