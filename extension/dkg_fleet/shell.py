"""Which programs a command line runs, as far as that can be told without a shell."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_TOKEN = re.compile(r"""\d*[<>]+&?\s*[^\s;&|()]*|\|\||[;&|\n()]|(?:'[^']*'|"[^"]*"|\\.|[^\s;&|()<>])+""", re.DOTALL)
_SEPARATORS = ("||", *";&|\n()")
_REDIRECTION = re.compile(r"\d*[<>]")
_BEFORE_A_PROGRAM = re.compile(
    r"\w+=.*|-.*|\d+[smh]?|!|\{|if|then|do|sudo|env|time|timeout|nice|nohup|exec|command|npx|uvx?|poetry|bundle|run"
    r"|python[\d.]*|(?:ba|z)?sh|node|ruby|perl",
    re.DOTALL,
)


class Call(NamedTuple):
    program: str  # of an interpreter, its script or module
    arguments: list[str]
    is_piped: bool  # it reads what the call before it prints


def calls_in(line: str) -> Iterator[Call]:
    words, is_piped = list[str](), False
    for token in (*_TOKEN.findall(line), ";"):
        if token in _SEPARATORS:
            yield from _call_of(words, is_piped)
            words, is_piped = [], token == "|"
        elif not _REDIRECTION.match(token):
            words.append(token.strip("'\""))


def folders_in(line: str, start: str, home: Path) -> Iterator[str]:
    """Each one that it changes to."""
    for call in calls_in(line) if "cd" in line or "pushd" in line else ():
        if call.program in ("cd", "pushd"):
            named = re.sub(r"^(?:~|\$HOME)(?=/|$)", lambda _home: str(home), [*call.arguments, "~"][0])
            yield (start := os.path.normpath(os.path.join(start, named)))


def _call_of(words: list[str], is_piped: bool) -> Iterator[Call]:
    for place, word in enumerate(words):
        if not (_BEFORE_A_PROGRAM.fullmatch(word) or _BEFORE_A_PROGRAM.fullmatch(os.path.basename(word))):
            yield Call(os.path.basename(word), words[place + 1 :], is_piped)
            return
