"""The node's wallets.json. Only addresses ever leave this file."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._setup import redaction
from .._shared import disk
from .._shared.errors import DkgError

FILE_NAME = "wallets.json"

_ADDRESS = re.compile("0x[0-9A-Fa-f]{40}")


def read_addresses(dkg_home: Path) -> list[str]:
    return addresses_in(_read(dkg_home))


def addresses_in(content: bytes | None) -> list[str]:
    """Each address once, the admin wallet's first."""
    addresses = (str(wallet.get("address")) for wallet in _wallets(content, ("adminWallet", "wallets")))
    return list({address.lower(): address for address in addresses if _ADDRESS.fullmatch(address)}.values())


def agent_address_in(content: bytes | None) -> str | None:
    """That of the first operational wallet."""
    address = next((str(wallet.get("address")) for wallet in _wallets(content, ("wallets",))), "")
    return address if _ADDRESS.fullmatch(address) else None


def is_whole(content: bytes) -> bool:
    """In any of the node's formats, which are all JSON and all name an address."""
    try:
        return bool(_ADDRESS.search(json.dumps(json.loads(content))))
    except (ValueError, RecursionError):
        return False


def is_encrypted(content: bytes) -> bool:
    return b'"privateKey"' not in content


def remember_keys(dkg_home: Path) -> None:
    for wallet in _wallets(_read(dkg_home), ("adminWallet", "wallets")):
        redaction.remember(str(wallet.get("privateKey")))


def _read(dkg_home: Path) -> bytes | None:
    with suppress(DkgError):
        return disk.read(dkg_home / FILE_NAME)
    return None


def _wallets(content: bytes | None, members: tuple[str, ...]) -> list[dict[str, Any]]:
    values = map((disk.load_object(content) or {}).get, members)
    wallets = [wallet for value in values for wallet in (value if isinstance(value, list) else [value])]
    return [wallet for wallet in wallets if isinstance(wallet, dict)]
