"""The runtime's notices, on the developer's terminal."""

from __future__ import annotations

import sys
from contextlib import suppress

from dkg_runtime.controls.notices import take_notices
from dkg_runtime.errors import DkgError

from .command import name_of
from .session import Session


def show(session: Session, platform: object) -> None:
    """Each is given once. Hermes' own callbacks drop a message in quiet mode, and do not say so."""
    if platform == "cli" and not (session.chat or session.is_ephemeral) and sys.stderr.isatty():
        with suppress(DkgError, OSError):
            for notice in take_notices(session.settings(), name_of(session.profile)):
                print(notice, file=sys.stderr, flush=True)
