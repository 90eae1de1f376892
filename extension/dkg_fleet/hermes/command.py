"""`hermes dkg`: the developer's verbs. Hermes ignores a returned number, so a failure is a SystemExit."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..cli import table
from ..cli.verb import Caller
from ..shared.errors import DkgError
from ..shared.paths import AccountPaths
from ..shared.text import well_formed
from . import writes
from .profile import Profile
from .session import Session


def name_of(profile: Profile) -> str:
    return "hermes dkg" if profile.name == "default" else f"hermes -p {profile.name} dkg"


def declare(parser: ArgumentParser) -> None:
    table.declare(parser)


def run(arguments: Namespace) -> None:
    session = Session(Profile.current(), chat=None)
    if arguments.dkg_verb == "sync" and (settings := session.settings_if_admitted()):
        writes.adopt_upstream_queues(settings)
    try:
        text, is_well = table.run(_caller(session), arguments)
        print(well_formed(text), flush=True)
        if not is_well:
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
