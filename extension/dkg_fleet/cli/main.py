"""The command line. Each verb is also offered inside the agents."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from ..hooks.callers import connection_of
from ..settings import connections_of
from ..shared import disk
from ..shared.errors import DkgError
from ..shared.paths import COMMAND, AccountPaths, working_directory
from ..shared.text import printable
from . import completion, table
from .progress import ProgressLine
from .verb import PIPE, Answer, Caller, Verb

_RELEASE = Path(__file__).parents[2]
_ABOUT = """\
See and control what your AI agents remember.

Their memory is on this machine: the facts that they save, and your
conversations with secrets masked. What you choose here holds for every agent,
and no playbook undoes it."""
_EXAMPLES = """\
examples:
  %(prog)s pause 2h
  %(prog)s exclude ~/clients/acme
  %(prog)s search staging database
  %(prog)s forget --matching salary

All but serve, mcp and completion also work as `/dkg VERB` in Prime Agent and
as `hermes dkg VERB`. The other agents run `%(prog)s hook AGENT`."""


def _serve(caller: Caller, _arguments: Namespace) -> Answer:
    from ..service.loop import run  # which no other verb should wait for

    run(caller.account, _RELEASE)
    return Answer(["The service has stopped."])


_SERVE = Verb("serve", "Run chat and memory for a Prime Agent without extensions. Setup starts it for you.", _serve)


def _mcp(_caller: Caller, arguments: Namespace) -> NoReturn:
    from ..hooks.mcp import McpServer  # which no other verb should wait for

    if not (connection := connection_of(arguments.agent)):
        raise DkgError(f"No {arguments.agent or 'agent'} is connected. `{COMMAND} status` lists those that are.")
    McpServer(connection, version=_RELEASE.name).serve()
    os._exit(0)  # with no last word on stdout, which is the client's


_MCP = Verb(
    "mcp",
    "Serve the DKG tools to an MCP client, on stdin and stdout.",
    _mcp,
    lambda parser: parser.add_argument(
        "agent", nargs="?", metavar="AGENT", help="whose rules hold, as status names it"
    ),
)


def _complete(_caller: Caller, arguments: Namespace) -> Answer:
    return Answer(list(completion.script(arguments.shell, _VERBS)))


_COMPLETION = Verb(
    "completion",
    "Print a script with which your shell completes this command. Source it from the shell's startup file.",
    _complete,
    lambda parser: parser.add_argument("shell", choices=completion.SHELLS),
)
_VERBS = (*table.VERBS, _SERVE, _MCP, _COMPLETION)


def main() -> int:
    account = AccountPaths(Path.home())
    parser = ArgumentParser(COMMAND, description=_ABOUT, epilog=_EXAMPLES, formatter_class=RawDescriptionHelpFormatter)
    version = f"{COMMAND} {disk.read_object(account.receipt).get('version', '')} (release {_RELEASE.name})"
    parser.add_argument("--version", action="version", version=version)
    table.declare(parser, _VERBS)
    arguments = parser.parse_args()
    progress = ProgressLine(arguments.dkg_verb or "status")
    confirm = partial(_confirm, progress) if sys.stdin.isatty() else None
    caller = Caller(
        account.typed_command, account, working_directory(), connections_of(account), confirm, is_standalone=True
    )
    try:
        if sys.stderr.isatty() and arguments.dkg_verb not in (_SERVE.name, _MCP.name, _COMPLETION.name):
            if confirm:
                _show_notices(caller)
            if PIPE not in (
                getattr(arguments, "file", ""),
                *getattr(arguments, "words", ()),
            ):  # it may be this terminal
                progress.start()
        try:
            text, is_well = table.run(caller, arguments)
        finally:
            progress.stop()
        if text:
            print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding), flush=True)
    except DkgError as error:
        print(error, file=sys.stderr)
        return 1
    except BrokenPipeError:  # as with `| head`
        os._exit(0)
    except OSError as error:  # as of a full disk
        print(error, file=sys.stderr)
        os._exit(1)  # Python would try to flush the output again
    except KeyboardInterrupt:
        return 130
    return 0 if is_well else 1


def _show_notices(caller: Caller) -> None:
    """Those that no session has had a place for."""
    from .notices import take_notices  # which no script should wait for

    with suppress(DkgError, OSError):
        for settings in caller.connected_agents():
            for notice in take_notices(settings, caller.command, names_agent=True):
                print(*map(printable, notice.splitlines()), sep="\n", end="\n\n", file=sys.stderr)


def _confirm(progress: ProgressLine, question: str) -> bool:
    with progress.paused():
        print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")
