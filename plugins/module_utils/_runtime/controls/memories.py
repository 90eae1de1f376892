"""The verbs that show what is stored."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..memory.recall import recall
from .verb import Answer, Caller, Verb

_SEARCH_SECONDS = 10


def _search(caller: Caller, arguments: Namespace) -> Answer:
    settings = caller.settings_of(caller.connections[0])
    items = recall(settings, settings.node(_SEARCH_SECONDS), " ".join(arguments.words))
    lines = (item.get("fact") or "{date} you: {user} / agent: {agent}".format(**item) for item in items)
    return Answer([f"- {line}" for line in lines] or ["Nothing in memory matches."], items)


def _takes_words(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="WORDS")


VERBS = [Verb("search", "Find facts and turns.", _search, _takes_words, reads=True)]
