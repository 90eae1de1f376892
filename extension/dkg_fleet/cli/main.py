"""The command line. Each verb is also offered inside the agents."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ..hooks.callers import connection_of
from ..settings import connections_of
from ..shared.errors import DkgError
from ..shared.paths import COMMAND, AccountPaths, working_directory
from ..shared.text import printable
from . import table
from .verb import Answer, Caller, Verb

_RELEASE = Path(__file__).parents[2]
_ABOUT = """\
See and control what your AI agents remember.

Their memory is on this machine's DKG node: the facts that they save, and your
conversations with secrets masked. What you choose here holds for every agent,
and no playbook undoes it."""
_EXAMPLES = """\
examples:
  %(prog)s pause 2h
  %(prog)s exclude ~/clients/acme
  %(prog)s search staging database
  %(prog)s forget --matching salary

All but serve and mcp also work as `/dkg VERB` in Prime Agent and as
`hermes dkg VERB`. Claude Code and Codex run `%(prog)s hook AGENT`."""


def _serve(caller: Caller, _arguments: Namespace) -> Answer:
    from ..service.loop import run  # which no other verb should wait for

    run(caller.account, _RELEASE)
    return Answer(["The service has stopped."])


_SERVE = Verb("serve", "Run chat and memory for a Prime Agent without extensions. Setup starts it for you.", _serve)


def _mcp(_caller: Caller, arguments: Namespace) -> NoReturn:
    from ..hooks.mcp import McpServer  # which no other verb should wait for

    if not (connection := connection_of(arguments.agent)):
        raise DkgError(
            f"No {arguments.agent or 'agent'} is connected to a DKG node. `{COMMAND} status` lists those that are."
        )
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


def main() -> int:
    account = AccountPaths(Path.home())
    parser = ArgumentParser(COMMAND, description=_ABOUT, epilog=_EXAMPLES, formatter_class=RawDescriptionHelpFormatter)
    table.declare(parser, [*table.VERBS, _SERVE, _MCP])
    arguments = parser.parse_args()
    confirm = _confirm if sys.stdin.isatty() else None
    caller = Caller(
        account.typed_command, account, working_directory(), connections_of(account), confirm, is_standalone=True
    )
    try:
        if confirm and sys.stderr.isatty():
            _show_notices(caller)
        text, is_well = table.run(caller, arguments)
        print(text.encode(errors="replace").decode(), flush=True)
    except DkgError as error:
        print(error, file=sys.stderr)
        return 1
    except BrokenPipeError:  # as with `| head`
        os._exit(0)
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


def _confirm(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
