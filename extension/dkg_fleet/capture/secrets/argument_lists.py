"""Secrets in a command that stands as a list of arguments, as in an error of Python's or a container's settings."""

from __future__ import annotations

from collections.abc import Iterator

from . import commands, labelled
from .patterns import Span, regex

_ARGUMENT = r"""(?:'[^'\n]{0,300}'|"[^"\n]{0,300}")"""
_LIST = rf"\[\s{{0,40}}{_ARGUMENT}(?:,\s{{0,40}}{_ARGUMENT})+"


def find(text: str) -> Iterator[Span]:
    for listed in regex(_LIST).finditer(text):
        arguments = list(regex(_ARGUMENT).finditer(text, *listed.span()))
        line = " ".join(argument[0][1:-1] for argument in arguments)
        # Where each character of the line is in the text. A space stands for the closing quote.
        places = [place for argument in arguments for place in range(argument.start() + 1, argument.end())]
        for start, end in (*commands.find(line), *labelled.find(line)):
            yield places[start], places[end - 1] + 1
