"""The runtime's notices, on the developer's terminal or else on their desktop."""

from __future__ import annotations

import sys
from contextlib import suppress

from ..cli.notices import notify_desktop_soon, take_notices
from ..shared.errors import DkgError
from .command import name_of
from .session import Session


def show(session: Session, platform: object) -> None:
    """Each is given once. Hermes' own callbacks drop a message in quiet mode, and do not say so."""
    with suppress(DkgError, OSError):
        if platform == "cli" and not (session.chat or session.is_ephemeral) and sys.stderr.isatty():
            for notice in take_notices(session.settings(), name_of(session.profile)):
                print(notice, file=sys.stderr, flush=True)
        else:
            notify_desktop_soon(session.settings())
