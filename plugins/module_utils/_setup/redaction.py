"""The second line of defence for tokens: no result is meant to hold one, and any that does is starred out."""

from __future__ import annotations

from typing import Any

from .._shared.address import MINIMUM_LENGTH
from .._shared.text import well_formed

_known: set[str] = set()


def remember(secret: str | None) -> None:
    # Starring out a short word would damage innocent paths and messages.
    if secret and len(secret) >= MINIMUM_LENGTH:
        _known.add(secret)


def scrub(value: Any) -> Any:
    """Done here because Ansible's own masking differs between its releases, and 2.22 masks only the display."""
    if isinstance(value, dict):
        return {key: scrub(item) for key, item in value.items()}
    if isinstance(value, list):
        return [scrub(item) for item in value]
    if isinstance(value, str):
        for secret in sorted(_known, key=len, reverse=True):
            value = value.replace(secret, "********")
        return well_formed(value)
    return value
