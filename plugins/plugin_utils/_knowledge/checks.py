"""What the files must not hold: a secret, or more pinned text than a session can start with."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from ansible import constants

from ...module_utils._setup.runtime import exchange
from ...module_utils._shared import disk
from ...module_utils._shared.errors import DkgError
from ...module_utils._shared.knowledge import PINNED_BYTES, Convention
from .._payload import COLLECTION_ROOT, PAYLOAD
from .files import refusal


def refuse_secrets(texts: Mapping[str, str]) -> None:
    """`texts` are by path. The search takes seconds, so an empty file notes that it found none in these."""
    digest = disk.fingerprint("\0".join([PAYLOAD, *texts.values()]).encode())
    note = Path(constants.config.get_config_value("ANSIBLE_HOME"), "dkg-fleet", "knowledge-checked", digest)
    if not texts or os.path.exists(note):
        return
    request = {"function": "first_secret", "home": str(Path.home()), "arguments": {"texts": texts}}
    if found := exchange(COLLECTION_ROOT / "extension", request, None)["value"]:
        raise refusal(
            found[0], found[1], "This looks like a secret, and every agent's model would get it. Take it out."
        )
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch()


def refuse_too_much_pinned(conventions: Sequence[Convention]) -> None:
    """One of the patterns that a project matches is the narrowest, so no project gets more than one of these sums."""
    pinned = [(one, [pattern.lower() for pattern in one.projects] or ["*"]) for one in conventions if one.is_pinned]
    for pattern in sorted({pattern for _one, patterns in pinned for pattern in patterns}):
        together = [one for one, patterns in pinned if any(_may_hold_beside(other, pattern) for other in patterns)]
        if (size := sum(one.size for one in together)) > PINNED_BYTES:
            largest = sorted(together, key=lambda one: -one.size)[:5]
            raise DkgError(
                f"dkg_knowledge: the pinned files for the projects {pattern} take {size:,} bytes, and a session has "
                f"room for {PINNED_BYTES:,}. Shorten or unpin some: {', '.join(one.file for one in largest)}."
            )


def _may_hold_beside(other: str, pattern: str) -> bool:
    if other == pattern or fnmatchcase(pattern, other):
        return True
    ours, theirs = (re.split(r"\*|\?|\[.*?\]", one) for one in (pattern, other))
    if fnmatchcase(other, pattern) or 1 in (len(ours), len(theirs)):
        return False
    starts, ends = sorted((ours[0], theirs[0]), key=len), sorted((ours[-1], theirs[-1]), key=len)
    return starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])
