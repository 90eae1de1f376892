"""`hermes dkg`: the developer's verbs, and `sync`. Hermes ignores a returned number, so a failure is a SystemExit."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from dkg_runtime.account_paths import AccountPaths
from dkg_runtime.controls import table
from dkg_runtime.controls.verb import Answer, Caller, Verb
from dkg_runtime.errors import DkgError
from dkg_runtime.memory.facts import Facts
from dkg_runtime.memory.outbox import Outbox
from dkg_runtime.text import well_formed
from dkg_runtime.tools.table import TOOLS

from . import tools, writes
from .profile import Profile
from .session import Session

_PATIENCE_SECONDS = 5


def name_of(profile: Profile) -> str:
    return "hermes dkg" if profile.name == "default" else f"hermes -p {profile.name} dkg"


def declare(parser: ArgumentParser) -> None:
    table.declare(parser, [*table.VERBS, Verb("sync", "Send the writes that wait for the node.", _sync)])


def run(arguments: Namespace) -> None:
    session = Session(Profile.current(), chat=None)
    is_summarised = arguments.dkg_verb in (None, "status") and not getattr(arguments, "json", False)
    try:
        text, is_well = table.run(_caller(session), arguments)
        print(well_formed(text), flush=True)
        if is_summarised:
            _summarise(session)
        elif not is_well:
            raise SystemExit(1)
    except DkgError as error:
        raise SystemExit(str(error)) from None


def _caller(session: Session) -> Caller:
    profile, settings = session.profile, session.settings_if_admitted()
    confirm = _confirm if sys.stdin.isatty() else None
    return Caller(name_of(profile), AccountPaths(Path.home()), session.cwd, [profile.connection], confirm, settings)


def _confirm(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _summarise(session: Session) -> None:
    """Scripts read these lines, and count on a failure only if the node cannot be used."""
    profile, settings = session.profile, session.settings()
    node = settings.node(_PATIENCE_SECONDS)
    print(f"Profile: {profile.name}, {'tools only' if profile.is_tools_only else 'memory provider'}")
    print(f"Tools:   {len(tools.offered(session))} of {len(TOOLS)} offered")
    print(f"Unsent:  {len(Outbox(settings).waiting())}", flush=True)
    status = node.call("GET", "/api/status")
    print(f"Node:    {status.get('name')} at {node.access.url}, peer {status.get('peerId')}", flush=True)
    facts = Facts(settings, node).read()[0]
    print(f"Memory:  {len(facts)} fact(s) in {settings.context_graph}/{settings.memory_assertion}")


def _sync(_caller: Caller, _arguments: Namespace) -> Answer:
    if failure := writes.deliver(Profile.current().settings()):
        raise failure
    return Answer(["Nothing waits for the node."])
