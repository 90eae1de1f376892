"""The verbs that copy memory and erase it, and the log of that. Their work is imported on use, for a quick start."""

from __future__ import annotations

import os
import shutil
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .. import access_log
from ..access_log import DEVELOPER
from ..shared.errors import DkgError
from .history import import_history
from .verb import PIPE, Answer, Caller, Verb

if TYPE_CHECKING:
    from ..memory import Memory


_SYNC_SECONDS = 600


def _export(caller: Caller, arguments: Namespace) -> Answer:
    from ..store.archive.exporting import WouldReplaceError, export, export_to_pipe

    memory, path = _memory(caller, arguments), _file(caller, arguments)
    if arguments.file == PIPE:
        if warnings := export_to_pipe(memory, caller.pipe(writing=True), DEVELOPER).warnings:
            raise DkgError(" ".join(warnings))
        return Answer([])
    try:
        report = export(memory, path, DEVELOPER, force=arguments.yes, check_mode=False)
    except WouldReplaceError as error:
        caller.require_consent([str(error)], "Replace it?")
        report = export(memory, path, DEVELOPER, force=True, check_mode=False)
    done = f"Wrote {report.amount} to {path}, which only you can read." if report.steps else f"{path} is unchanged."
    return Answer([done, *report.warnings], is_well=not report.warnings)


def _import(caller: Caller, arguments: Namespace) -> Answer:
    from ..store.archive.importing import import_from
    from ..sync.waking import wake

    if (arguments.file is None) == (arguments.history is None):
        raise DkgError("Give either a FILE that an export made, or --history for the agents' past sessions.")
    if arguments.history is not None:
        return import_history(caller, arguments.history or arguments.agent, is_confirmed=arguments.yes)
    take_in = partial(import_from, _memory(caller, arguments), by=DEVELOPER, erased=arguments.erased, check_mode=False)
    if arguments.file == PIPE:
        # An import reads its file more than once.
        with tempfile.NamedTemporaryFile(prefix="dkg-fleet-") as copy:
            shutil.copyfileobj(caller.pipe(), copy)
            copy.flush()
            try:
                report = take_in(Path(copy.name), source="a pipe")
            except DkgError as error:
                raise DkgError(str(error).replace(copy.name, "the input")) from None
    else:
        report = take_in(_file(caller, arguments))
    if report.steps:
        wake(caller.account)
    return Answer(
        [f"Imported {report.amount}; {report.counts['already_present']} were there already.", *report.warnings]
    )


def _erase(caller: Caller, arguments: Namespace) -> Answer:
    from ..store.archive.request import EraseRequest
    from ..store.tombstones import note_removal

    request = EraseRequest(arguments.what, arguments.older_than, arguments.deep)
    if request.deep and not caller.is_standalone:
        raise DkgError(f"Run a deep erase in a terminal, with `{caller.account.typed_command}`.")
    memory = _memory(caller, arguments)
    if not arguments.yes and (request.deep or request.what == "all" or request.older_than is not None):
        plan = request.carry_out(memory, DEVELOPER, check_mode=True)
        amount = [] if request.deep and not request.what else [f"This erases {plan.amount}."]
        if plan.steps:
            caller.require_consent([*amount, *(f"  {step}" for step in plan.steps)], "It cannot be undone. Erase?")
    report = request.carry_out(memory, DEVELOPER, check_mode=False)
    if not report.steps:
        if request.what == "all":  # an agent may have a turn that was cut off, and is not stored yet
            memory.store.write(note_removal)
        done = (
            "There is nothing to erase."
            if request != EraseRequest()
            else "Say what to erase: --older-than DAYS, --all or --deep."
        )
    elif request.deep:
        done = "Cleared the node's files."
    else:
        done = (
            f"Erased {report.amount}."
            if request.what == "all" or request.older_than
            else "What was forgotten is deleted."
        )
    return Answer(
        [done, *report.not_cleared], is_well=not report.warnings and bool(report.steps or request != EraseRequest())
    )


def _sync(caller: Caller, _arguments: Namespace) -> Answer:
    from ..sync.backlog import backlogs_of
    from ..sync.passes import run_pass

    memory = caller.memory()
    memory = replace(memory, agents=memory.connected)
    problems = list(map(str, run_pass(memory, thorough=True, patience=_SYNC_SECONDS)))
    for backlog in memory.store.read(partial(backlogs_of, memory)):
        problems += filter(None, [backlog.refusal, *dict.fromkeys(backlog.refused.values())])
    return Answer(
        problems or ["Nothing waits for the node." if memory.nodes else "No agent uses a node."], is_well=not problems
    )


def _log(caller: Caller, _arguments: Namespace) -> Answer:
    entries = access_log.entries(caller.account)
    lines = ["  ".join(str(entry.get(key)) for key in ("date", "by", "action", "detail")) for entry in entries]
    return Answer(lines or ["Nothing has been exported, imported, erased or read."], entries)


def _memory(caller: Caller, arguments: Namespace) -> Memory:
    dkg_home = Path(os.environ.get("DKG_HOME") or caller.account.home / ".dkg")
    return caller.memory().with_standby(dkg_home).narrowed_to(arguments.agent)


def _file(caller: Caller, arguments: Namespace) -> Path:
    return caller.cwd / os.path.expanduser(str(arguments.file))


def _takes(*, file: bool, yes: bool) -> Callable[[ArgumentParser], None]:
    def declare(parser: ArgumentParser) -> None:
        if file:
            parser.add_argument("file", metavar="FILE", help=f"or {PIPE} for a pipe")
        if yes:
            parser.add_argument("--yes", action="store_true", help="do not ask first")
        parser.add_argument("--agent", metavar="NAME", help="if your agents use different nodes: this one's")

    return declare


def _takes_what_to_import(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", help=f"an export, or {PIPE} for a pipe")
    about = "instead, the past sessions of every connected agent, or of this one. It shows what it found, and asks"
    parser.add_argument("--history", metavar="AGENT", nargs="?", const="", help=about)
    _takes(file=False, yes=True)(parser)
    parser.add_argument("--erased", action="store_true", help="also what was erased here, but never what was forgotten")


def _takes_what_to_erase(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    for name, about in (
        ("forgotten", "wait until the node has dropped what was forgotten"),
        ("all", "every fact and turn"),
    ):
        what.add_argument(f"--{name}", dest="what", action="store_const", const=name, help=about)
    what.add_argument("--older-than", type=int, metavar="DAYS", help="turns from before then")
    about = "with the node stopped: its logs and old files, and with --all its whole store"
    parser.add_argument("--deep", action="store_true", help=about)
    _takes(file=False, yes=True)(parser)


VERBS = [
    Verb("export", "Write every fact and turn to a file, as JSON Lines.", _export, _takes(file=True, yes=True)),
    Verb(
        "import", "Add what memory lacks of an export, or of the agents' past sessions.", _import, _takes_what_to_import
    ),
    Verb(
        "erase",
        "Remove facts and turns for good. It waits until the node has dropped them too, if that answers.",
        _erase,
        _takes_what_to_erase,
    ),
    Verb("sync", "Bring the node's copy of memory up to date now. That also happens in the background.", _sync),
    Verb("log", "Show who exported, imported, erased or read what.", _log, reads=True),
]
