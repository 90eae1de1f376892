"""Which programs a command line runs, as far as that can be told without a shell."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

_QUOTED = r"""'[^']*'|"[^"]*"|\\."""
_TOKEN = re.compile(rf"\d*[<>]+&?\s*(?:{_QUOTED}|[^\s;&|()])*|\|\||&&|[;&|\n()]|(?:{_QUOTED}|[^\s;&|()<>])+", re.DOTALL)
_SEPARATORS = ("||", "&&", *";&|\n()")
_QUOTING = re.compile(r"""'([^']*)'|"([^"]*)"|\\\n|\\(.)""")
_SHELL = r"(?:ba|z)?sh"
_REDIRECTION = re.compile(r"\d*[<>]")
_BEFORE_A_PROGRAM = re.compile(
    r"\w+=.*|-.*|\d+[smh]?|!|\{|if|then|do|sudo|env|time|timeout|nice|nohup|exec|command|npx|uvx?|poetry|bundle|run"
    rf"|python[\d.]*|{_SHELL}|node|ruby|perl",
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

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    @property
    def folder(self) -> str:
        """The one that it changes to, if it does."""
        return [*self.operands, "~"][0] if self.program in ("cd", "pushd") else ""

    @property
    def written(self) -> list[str]:
        """The files that it plainly writes."""
        files = [self.output, *(self.operands if self.program == "tee" else ())]
        if self.program == "sed" and any(word.startswith(("-i", "--in-place")) for word in self.arguments):
            scripts = [word for before, word in zip(self.arguments, self.arguments[1:]) if before == "-e"]
            files += (one for one in self.operands if one not in (scripts or self.operands[:1]))
        return [one for one in files if one and not one.startswith("/dev/")]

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
            yield from _calls_of(words, output, is_piped=is_piped, is_hidden=is_hidden)
            words, is_piped, output = [], token == "|", ""
        elif _REDIRECTION.match(token):
            output = _unquoted(token.lstrip("> ")) if token[0] == ">" and "&" not in token else output
        elif word := _unquoted(token):
            words.append(word)


def may_lead_back(line: str) -> bool:
    """Whether a `cd` in it may last for only a part of it."""
    return bool(re.search(r"\(\s*cd |\bcd -(?![^\s;&)])|\bpopd\b|sh -\w?c ", line))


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


def _last_filters(line: str) -> list[Call]:
    """Those that the output of its last program goes through."""
    calls = (call for call in reversed(list(calls_in(line))) if call.program not in _SILENT)
    return list(takewhile(lambda call: call.is_piped, calls))


def _unquoted(token: str) -> str:
    return _QUOTING.sub(r"\1\2\3", token)


def _calls_of(words: list[str], output: str, *, is_piped: bool, is_hidden: bool) -> Iterator[Call]:
    """None for mere assignments, and for `sh -c` those of its script."""
    for place, word in enumerate(words):
        before = os.path.basename(words[place - 1]) if place else ""
        if word in ("-c", "-lc", "-ec") and re.fullmatch(_SHELL, before):
            for call in calls_in("".join(words[place + 1 : place + 2])):
                yield call._replace(is_hidden=is_hidden or call.is_hidden, output=call.output or output)
            return
        if not (_BEFORE_A_PROGRAM.fullmatch(word) or _BEFORE_A_PROGRAM.fullmatch(os.path.basename(word))):
            program, is_a_script = os.path.basename(word).lstrip("!"), re.fullmatch(_INTERPRETER, before)
            tells = re.fullmatch(_BUILDS_AND_TESTS, program) or words[place : place + 2] in _TELLING_SUBCOMMANDS
            yield Call(program, words[place + 1 :], bool(is_a_script or tells), is_piped, is_hidden, output)
            return
