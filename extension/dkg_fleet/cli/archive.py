"""The verbs that copy memory and erase it, and the log of that. Their work is imported on use, for a quick start."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from .. import access_log
from ..access_log import DEVELOPER
from ..shared.errors import DkgError
from ..store.erased import unfinished_erase
from .verb import PIPE, Answer, Caller, Verb

if TYPE_CHECKING:
    from ..store.archive.memories import Memory


def _export(caller: Caller, arguments: Namespace) -> Answer:
    from ..store.archive.exporting import WouldReplaceError, export, export_to_pipe
    from ..store.archive.memories import the_only

    memory, path = the_only(_memories(caller, arguments)), _file(caller, arguments)
    if arguments.file == PIPE:
        for warning in export_to_pipe(memory, caller.pipe(writing=True), DEVELOPER).warnings:
            print(warning, file=sys.stderr)
        return Answer([])
    try:
        report = export(memory, path, DEVELOPER, force=arguments.yes, check_mode=False)
    except WouldReplaceError as error:
        _require_consent(caller, [str(error)], "Replace it?")
        report = export(memory, path, DEVELOPER, force=True, check_mode=False)
    done = f"Wrote {report.amount} to {path}, which only you can read." if report.steps else f"{path} is unchanged."
    return Answer([done, *report.warnings])


def _import(caller: Caller, arguments: Namespace) -> Answer:
    from ..store.archive.importing import import_from
    from ..store.archive.memories import the_only

    memory = the_only(_memories(caller, arguments))
    if arguments.file == PIPE:
        # An import reads its file more than once.
        with tempfile.NamedTemporaryFile(prefix="dkg-fleet-") as copy:
            shutil.copyfileobj(caller.pipe(), copy)
            copy.flush()
            try:
                report = import_from(memory, Path(copy.name), DEVELOPER, check_mode=False, source="a pipe")
            except DkgError as error:
                raise DkgError(str(error).replace(copy.name, "the input")) from None
    else:
        report = import_from(memory, _file(caller, arguments), DEVELOPER, check_mode=False)
    return Answer(
        [f"Imported {report.amount}; {report.counts['already_present']} were there already.", *report.warnings]
    )


def _erase(caller: Caller, arguments: Namespace) -> Answer:
    from ..store.archive.request import EraseRequest

    request = EraseRequest(arguments.what, arguments.older_than, arguments.deep)
    if request == EraseRequest() and not unfinished_erase(caller.account):
        raise DkgError("Say what to erase: --forgotten, --older-than DAYS, --all or --deep.")
    if request.deep and not caller.is_standalone:
        raise DkgError(f"Run a deep erase in a terminal, with `{caller.account.typed_command}`.")
    memories = _memories(caller, arguments)
    if request != EraseRequest() and not arguments.yes:
        plan = request.carry_out(memories, DEVELOPER, check_mode=True)
        if plan.steps:
            amount = [] if request.deep else [f"This erases {plan.amount}."]
            _require_consent(caller, [*amount, *(f"  {step}" for step in plan.steps)], "It cannot be undone. Erase?")
        elif not any(memory.has_waiting_writes for memory in memories):
            return Answer(["There is nothing to erase.", *plan.not_cleared], is_well=not plan.warnings)
        else:
            _require_consent(caller, ["Writes that still wait may add to what is erased."], "Erase?")
    report = request.carry_out(memories, DEVELOPER, check_mode=False)
    done = "Cleared the node's files." if request.deep else f"Erased {report.amount}."
    return Answer(
        [done if report.steps else "There is nothing to erase.", *report.not_cleared], is_well=not report.warnings
    )


def _log(caller: Caller, _arguments: Namespace) -> Answer:
    entries = access_log.entries(caller.account)
    lines = ["  ".join(str(entry.get(key)) for key in ("date", "by", "action", "detail")) for entry in entries]
    return Answer(lines or ["Nothing has been exported, imported, erased or read."], entries)


def _memories(caller: Caller, arguments: Namespace) -> list[Memory]:
    from ..store.archive.memories import memories_of

    return memories_of(
        caller.account, Path(os.environ.get("DKG_HOME") or caller.account.home / ".dkg"), arguments.agent
    )


def _file(caller: Caller, arguments: Namespace) -> Path:
    return caller.cwd / os.path.expanduser(str(arguments.file))


def _require_consent(caller: Caller, lines: list[str], question: str) -> None:
    if caller.confirm is None:
        raise DkgError("\n".join([*lines, "Nothing was changed yet. To go ahead, add --yes."]))
    if not caller.confirm("\n".join([*lines, question])):
        raise DkgError("Nothing was changed.")


def _takes(*, file: bool, yes: bool) -> Callable[[ArgumentParser], None]:
    def declare(parser: ArgumentParser) -> None:
        if file:
            parser.add_argument("file", metavar="FILE", help=f"or {PIPE} for a pipe")
        if yes:
            parser.add_argument("--yes", action="store_true", help="do not ask first")
        parser.add_argument("--agent", metavar="NAME", help="if your agents use different nodes: this one's")

    return declare


def _takes_what_to_erase(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    for name, about in (("forgotten", "what was forgotten or removed"), ("all", "every fact and turn")):
        what.add_argument(f"--{name}", dest="what", action="store_const", const=name, help=about)
    what.add_argument("--older-than", type=int, metavar="DAYS", help="turns that were stored before then")
    about = "with the node stopped: its logs and old files, and with --all its whole store"
    parser.add_argument("--deep", action="store_true", help=about)
    _takes(file=False, yes=True)(parser)


VERBS = [
    Verb("export", "Write every fact and turn to a file, as JSON Lines.", _export, _takes(file=True, yes=True)),
    Verb("import", "Add what an export has and memory lacks.", _import, _takes(file=True, yes=False)),
    Verb(
        "erase",
        "Remove facts and turns for good. With no option, finish an interrupted erase.",
        _erase,
        _takes_what_to_erase,
    ),
    Verb("log", "Show who exported, imported, erased or read what.", _log, reads=True),
]
