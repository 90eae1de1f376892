"""The secrets that this account is known to have. They are masked whatever they look like."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..settings import Settings, connections_of
from ..shared import disk
from ..shared.address import MINIMUM_LENGTH
from ..shared.text import as_text


def known_secrets(settings: Settings) -> list[str]:
    """Longest first, as one may contain another."""
    access = settings.access
    wallets = disk.read_text(access.dkg_home / "wallets.json")
    found = {*access.secrets, *re.findall("[0-9A-Fa-f]{64}", wallets), *_of_agents(settings)}
    return sorted((secret for secret in found if len(secret) >= MINIMUM_LENGTH), key=len, reverse=True)


def _of_agents(settings: Settings) -> Iterator[str]:
    variables = list(settings.environment.items())
    for connection in connections_of(settings.account):
        yield as_text(disk.read_object(connection.config).get("bridge_token")).strip()
        variables += connection.variables.items()
    for name, value in variables:
        if name.endswith(("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")) and not value.startswith(("/", "~", "$")):
            yield value.strip()
