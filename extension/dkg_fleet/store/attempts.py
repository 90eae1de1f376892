"""What a command tries to do, and whether a later one that worked shows that it would work now."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..shared.text import Json
from ..shell import Call, calls_in, may_lead_back, outcome_is_in_output, sieves_in
from .entries import key_of

# These only look or prepare, so that one of them works later is no fix.
_INCIDENTAL = frozenset(
    {"cd", "ls", "cat", "head", "tail", "grep", "rg", "find", "sed", "echo", "printf", "which", "test", "[", "pwd"}
    | {"set", "export", "source", ".", "true", "false", "exit", "sleep", "wc", "stat", "diff", "fi", "done", "}"}
    | {"git status", "git diff", "git log", "git show", "git grep", "git blame"}
)
# With one of these, a command does only a part of its job. Under a program's name are those that only it has.
_PARTIAL = {
    "": "--version --help --collect-only --co --dry-run --no-run --no-verify -DskipTests",
    "make": "-n",
    "ansible-playbook": "--check -C --syntax-check",
    **dict.fromkeys(("gcc", "g++", "clang", "cc"), "-c -E -S -fsyntax-only"),
}
# The value of one of these says what it does that job on.
_SELECTING = {
    "": "-k -run --filter --grep --testNamePattern --test-name-pattern --deselect --ignore",
    "pytest": "-m",
    "cargo": "-p --package --manifest-path",
    "tsc": "-p --project",
    "ansible-playbook": "-l --limit --tags",
    **dict.fromkeys(("make", "git", "go"), "-C"),
    **dict.fromkeys(("mvn", "mvnw"), "-pl"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "-w --workspace --prefix -C -F --dir --cwd"),
}
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_OPERAND = re.compile(r"[\w./-]+")


class Task(NamedTuple):
    """What one program in a command is for."""

    kind: int
    """The same for the same program and subcommand."""
    operands: frozenset[str]
    folder: str
    """The name of the one that the command changed to, if any."""
    is_confirmed: bool
    """If the command shows no failure, this has worked."""

    def covers(self, failed: Task, error: str) -> bool:
        """It may be narrowed to what the error names."""
        is_elsewhere = self.folder and failed.folder and self.folder != failed.folder
        is_narrower = not all(_is_named(one, error) for one in self.operands - failed.operands - {".", failed.folder})
        is_less_sure = failed.is_confirmed and not self.is_confirmed
        return self.kind == failed.kind and not (is_elsewhere or is_narrower or is_less_sure)


def tasks_in(command: str, folder: str = "") -> list[Task]:
    """`folder` is the name of the one that an earlier command has changed to."""
    tasks = []
    for call in calls_in(command):
        if call.folder:
            folder = _name_of(call.folder)
        elif not (call.is_one_of(_INCIDENTAL) or call.is_piped):
            words = list(_operands_of(call))
            subcommands = 1 if words and _SUBCOMMAND.fullmatch(words[0]) else 0
            kind = key_of(call.program.rstrip("0123456789."), *words[:subcommands])
            operands = {found[0].removeprefix("./") for found in map(_OPERAND.match, words[subcommands:]) if found}
            tasks.append(Task(kind, frozenset({*operands, *_narrowings_of(call)}), folder, not call.is_hidden))
    if tasks and not tasks[-1].is_confirmed and outcome_is_in_output(command):
        tasks[-1] = tasks[-1]._replace(is_confirmed=True)
    return tasks


def tasks_of(steps: Sequence[Json], place: int) -> list[Task]:
    """Of one of a turn's steps. A shell may have stayed where those before it went."""
    earlier = (step.get("command", "") for step in reversed(steps[:place]))
    lasting = (command for command in earlier if "cd" in command and not may_lead_back(command))
    entered = (call.folder for command in lasting for call in reversed(list(calls_in(command))) if call.folder)
    return tasks_in(steps[place]["command"], _name_of(next(entered, "")))


def are_covered(tried: Sequence[Task], error: str, by: Sequence[Task]) -> bool:
    """There is no telling which part of a command failed, so all must have worked."""
    return all(any(one.covers(task, error) for one in by) for task in tried)


def may_run_the_same(command: str, other: str) -> bool:
    """Whether they have a program and its subcommand in common. Of a pasted error, the command is not known."""
    return not command or not {one.kind for one in tasks_in(command)}.isdisjoint(one.kind for one in tasks_in(other))


def would_show(later: Json, failed: Json) -> bool:
    """Whether the later step would have shown the other's error. A filter does only if that came through it before."""
    sieves = sieves_in(later["command"]) if outcome_is_in_output(later["command"]) else []
    return not sieves or sieves == sieves_in(failed["command"])


def shows_no_failure(step: Json) -> bool:
    """A `grep` exits with 1 if it finds no error."""
    command = step.get("command", "")
    found_nothing = step.get("exit") == 1 and "grep" in command and outcome_is_in_output(command)
    return (step.get("exit") == 0 or found_nothing) and "error" not in step


def only_looks(command: str) -> bool:
    changes = (call.written or call.program in ("export", "source", ".") for call in calls_in(command))
    return not (tasks_in(command) or any(changes))


def _name_of(folder: str) -> str:
    return os.path.basename(os.path.normpath(folder)).strip(".")


def _is_named(operand: str, error: str) -> bool:
    return operand in re.findall(_OPERAND, error)


def _options_of(call: Call, table: dict[str, str]) -> list[str]:
    return f"{table['']} {table.get(call.program, '')}".split()


def _narrowings_of(call: Call) -> Iterator[str]:
    """Each option that makes it partial, and the value of each that selects."""
    partial, selecting = _options_of(call, _PARTIAL), _options_of(call, _SELECTING)
    for word, following in zip(call.arguments, [*call.arguments[1:], ""]):
        option, _equals, value = word.partition("=")
        if option in partial:
            yield option
        elif option in selecting or (option == "-t" and call.tells_its_outcome):
            yield (value or following).removeprefix("./")


def _operands_of(call: Call) -> Iterator[str]:
    """A word after an option is taken for its value, unless it is a path. `run` is optional in npm and its like."""
    selecting = _options_of(call, _SELECTING)
    for before, word in zip(["", *call.arguments], call.arguments):
        is_value = before.startswith("-") and "=" not in before and not re.search(r"/|\.[a-z]", word)
        is_an_option = word.startswith("-") or before in selecting or is_value
        if not (is_an_option or word == "run" or re.match(r"\w+=(?!=)", word)):
            yield word
