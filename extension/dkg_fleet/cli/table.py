"""Every verb, and the way from a command line to the text to show."""

from __future__ import annotations

import json
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any, NoReturn

from ..shared.errors import DkgError
from ..shared.text import printable
from . import archive, memories, pausing, recalled, sharing, stats, status
from .verb import Caller, Verb

VERBS = (*status.VERBS, *memories.VERBS, *recalled.VERBS, *stats.VERBS, *sharing.VERBS, *pausing.VERBS, *archive.VERBS)

# A search would look as if these had worked.
_NEVER_SEARCHED = {
    "pause": "Nothing was paused ({error}). Type `{command} pause`, or give a time such as 2h.",
    "exclude": "Nothing was excluded ({error}). Type `{command} exclude`, or give one folder in double quotes.",
    "add": "Nothing was saved ({error}). Type `{command} add`, and the fact in double quotes.",
    "share": "Nothing was shared ({error}). Type `{command} share`, and the fact in double quotes.",
}


def declare(parser: ArgumentParser, verbs: Iterable[Verb] = VERBS) -> None:
    parsers = parser.add_subparsers(dest="dkg_verb", metavar="VERB")
    for verb in verbs:
        own = parsers.add_parser(verb.name, help=verb.about.partition(". ")[0].rstrip("."), description=verb.about)
        declare_options(own, verb)
        own.set_defaults(dkg_run=verb.run)


def declare_options(parser: ArgumentParser, verb: Verb) -> None:
    verb.declare(parser)
    if verb.reads:
        parser.add_argument("--json", action="store_true", help="print JSON, for a script")


def run(caller: Caller, arguments: Namespace) -> tuple[str, bool]:
    """The text to show, and whether all is well. No verb means `status`."""
    try:
        answer = getattr(arguments, "dkg_run", VERBS[0].run)(caller, arguments)
    except OSError as error:
        raise DkgError(f"Cannot use {error.filename}: {error.strerror}.") from None
    if getattr(arguments, "json", False):
        return json.dumps(answer.data, indent=2), answer.is_well
    return "\n".join(map(printable, answer.lines)), answer.is_well


def run_typed(caller: Caller, text: str) -> str:
    """For a line typed in a session. Words that are no command are searched for."""
    parser = _SessionParser(prog=caller.command, epilog="Any other words are searched for.")
    declare(parser)
    try:
        try:
            arguments = parser.parse_args(shlex.split("--help" if text.strip() in ("", "help") else text))
        except (_UsageError, ValueError) as error:
            if refusal := _NEVER_SEARCHED.get(text.split()[0].lower()):
                return refusal.format(error=error, command=caller.command)
            arguments = parser.parse_args(["search", "--", text])
        return run(caller, arguments)[0]
    except DkgError as error:
        return str(error)


class _UsageError(Exception):
    pass


class _SessionParser(ArgumentParser):
    """Neither prints nor exits."""

    def error(self, message: str) -> NoReturn:
        raise _UsageError(message)

    def print_help(self, file: Any = None) -> NoReturn:
        raise DkgError(self.format_help())
