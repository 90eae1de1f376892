"""Which programs a command line runs, as far as that can be told without a shell."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

_TOKEN = re.compile(r"""\d*[<>]+&?\s*[^\s;&|()]*|\|\||&&|[;&|\n()]|(?:'[^']*'|"[^"]*"|\\.|[^\s;&|()<>])+""", re.DOTALL)
_SEPARATORS = ("||", "&&", *";&|\n()")
_REDIRECTION = re.compile(r"\d*[<>]")
_BEFORE_A_PROGRAM = re.compile(
    r"\w+=.*|-.*|\d+[smh]?|!|\{|if|then|do|sudo|env|time|timeout|nice|nohup|exec|command|npx|uvx?|poetry|bundle|run"
    r"|python[\d.]*|(?:ba|z)?sh|node|ruby|perl",
    re.DOTALL,
)
_BUILDS_AND_TESTS = (
    r"pytest|unittest|tox|mypy|pyright|ruff|flake8|npm|pnpm|yarn|bun|tsc|eslint|jest|vitest|mocha|playwright|make|cargo"
    r"|go|gcc|g\+\+|clang|javac|mvnw?|gradlew?|dotnet|rspec|pip[\d.]*|ansible-playbook"
)
_TELLING_SUBCOMMANDS = (["git", "push"], ["git", "pull"])
_INTERPRETER = r"python[\d.]*|node"
_SILENT = ("true", ":", "echo", "printf", "cd")
_PASSING = ("tail", "head", "tee", "cat", "sort", "uniq")
_VIEWERS = frozenset(
    {"cat", "bat", "head", "tail", "sed", "awk", "nl", "less", "more", "jq", "yq", "grep", "rg", "diff", "cmp", "xxd"}
    | {"git diff", "git show", "git grep", "git blame"}
)


class Call(NamedTuple):
    program: str  # of an interpreter, its script or module
    arguments: list[str]
    tells_its_outcome: bool  # it says so when it fails, unlike a program that shows a log
    is_piped: bool  # it reads what the call before it prints
    is_hidden: bool  # the line may exit with 0 though it has failed
    output: str  # where that is redirected to, if it is

    def is_one_of(self, names: frozenset[str]) -> bool:
        """Each is a program, or one with its subcommand."""
        return not names.isdisjoint((self.program, " ".join([self.program, *self.arguments[:1]])))


def calls_in(line: str) -> Iterator[Call]:
    tokens, words, is_piped, output = _TOKEN.findall(line.rstrip("; \n")), list[str](), False, ""
    breaks = ("||", "&") if "set -e" in line else ("||", "&", ";", "\n")
    last_break = max((place for place, token in enumerate(tokens) if token in breaks), default=-1)
    for place, token in enumerate((*tokens, ";")):
        if token in _SEPARATORS:
            is_hidden = place <= last_break or (token == "|" and "pipefail" not in line)
            yield from (Call(*named, is_piped, is_hidden, output) for named in _program_in(words))
            words, is_piped, output = [], token == "|", ""
        elif _REDIRECTION.match(token):
            output = token.lstrip("> ") if token[0] == ">" and "&" not in token else output
        else:
            words.append(token.strip("'\""))


def prints_a_file(line: str) -> bool:
    return any(call.is_one_of(_VIEWERS) for call in calls_in(line) if not call.is_piped)


def outcome_is_in_output(line: str) -> bool:
    """Its last program may fail without the exit code showing it, but then says so in what the line prints."""
    last = [call for call in calls_in(line) if not (call.is_piped or call.program in _SILENT)][-1:]
    would_say_so = any(call.is_hidden and call.tells_its_outcome and not call.output for call in last)
    return would_say_so and not prints_a_file(line)


def lines_let_through(line: str) -> float:
    """How many a `head` lets through, after which a verdict is cut off."""
    filters = _last_filters(line) if "head" in line else ()
    heads = (" ".join(call.arguments) for call in filters if call.program == "head")
    return min((int([*re.findall(r"\d{1,9}", one), "10"][0]) for one in heads), default=math.inf)


def sieves_in(line: str) -> list[list[str]]:
    """The filters that may let no error through, such as `grep`, each with its arguments."""
    return [[call.program, *call.arguments] for call in _last_filters(line) if call.program not in _PASSING]


def folders_in(line: str, start: str, home: Path) -> Iterator[str]:
    """Each one that it changes to."""
    for call in calls_in(line) if "cd" in line or "pushd" in line else ():
        if call.program in ("cd", "pushd"):
            named = re.sub(r"^(?:~|\$HOME)(?=/|$)", lambda _home: str(home), [*call.arguments, "~"][0])
            yield (start := os.path.normpath(os.path.join(start, named)))


def _last_filters(line: str) -> list[Call]:
    """Those that the output of its last program goes through."""
    calls = (call for call in reversed(list(calls_in(line))) if call.program not in _SILENT)
    return list(takewhile(lambda call: call.is_piped, calls))


def _program_in(words: list[str]) -> Iterator[tuple[str, list[str], bool]]:
    """With its arguments, and whether it tells its outcome. Nothing for mere assignments."""
    for place, word in enumerate(words):
        if not (_BEFORE_A_PROGRAM.fullmatch(word) or _BEFORE_A_PROGRAM.fullmatch(os.path.basename(word))):
            program, before = os.path.basename(word).lstrip("!"), os.path.basename("".join(words[:place][-1:]))
            is_a_script = re.fullmatch(_INTERPRETER, before)
            tells = re.fullmatch(_BUILDS_AND_TESTS, program) or words[place : place + 2] in _TELLING_SUBCOMMANDS
            yield program, words[place + 1 :], bool(is_a_script or tells)
            return
