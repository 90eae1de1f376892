"""The node's wallets.json. Only addresses ever leave this file."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._engine import redaction
from .._runtime import disk
from .._runtime.errors import DkgError

FILE_NAME = "wallets.json"

_ADDRESS = re.compile("0x[0-9A-Fa-f]{40}")


def read_addresses(dkg_home: Path) -> list[str]:
    """Each address once, the admin wallet's first."""
    addresses = (str(wallet.get("address")) for wallet in _read(dkg_home))
    return list({address.lower(): address for address in addresses if _ADDRESS.fullmatch(address)}.values())


def remember_keys(dkg_home: Path) -> None:
    for wallet in _read(dkg_home):
        redaction.remember(str(wallet.get("privateKey")))


def _read(dkg_home: Path) -> list[dict[str, Any]]:
    document: dict[str, Any] = {}
    with suppress(DkgError):
        document = disk.load_object(disk.read(dkg_home / FILE_NAME)) or {}
    others = document.get("wallets")
    wallets = [document.get("adminWallet"), *(others if isinstance(others, list) else ())]
    return [wallet for wallet in wallets if isinstance(wallet, dict)]
