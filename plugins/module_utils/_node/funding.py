"""Funding a testnet node's wallets through the faucet, each of them once."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from .._setup.engine import Step
from .._shared import disk, http
from .._shared.errors import DkgError
from . import wallets
from .config import NodeConfig

DEFAULT_FAUCET_URL = "https://euphoria.origin-trail.network/faucet/fund"
RECORD_NAME = "dkg-fleet-funding.json"

_FORMAT_VERSION = 1
_MODE = "v10_base_sepolia"
_WALLETS_PER_CALL = 4
_CALL_SECONDS = 180
_TRANSFERS_PER_WALLET = 2  # ETH and TRAC


@dataclass
class Funding:
    """One run's dealings with the faucet. It is asked once: it allows an IP address three calls in eight hours."""

    faucet_url: str
    funded: list[str] = field(default_factory=list)
    warning: str | None = None
    was_tried: bool = False

    def is_due(self, dkg_home: Path, *, has_started: bool) -> bool:
        addresses = wallets.read_addresses(dkg_home)
        if has_started and not addresses:
            self.warning = f"No wallet was funded: no address could be read from {dkg_home / wallets.FILE_NAME}."
            return False
        return not self.was_tried and bool(_unfunded(addresses, read_funded(dkg_home)) or not addresses)

    def step(self, config: NodeConfig) -> Step:
        """A new node has no wallets until it has started, so the step reads them for itself."""
        fund = partial(self._fund, config.path.parent, config.name or "dkg-node")
        return Step(f"fund the node's wallets through {self.faucet_url}", [fund], had_effect=lambda: bool(self.funded))

    def _fund(self, dkg_home: Path, name: str) -> None:
        self.was_tried = True
        recorded = read_funded(dkg_home)
        wanted = _unfunded(wallets.read_addresses(dkg_home), recorded)
        for start in range(0, len(wanted), _WALLETS_PER_CALL):
            funded, cause = _ask(self.faucet_url, name, wanted[start : start + _WALLETS_PER_CALL])
            if funded:
                self.funded += funded
                record = {"formatVersion": _FORMAT_VERSION, "fundedWallets": [*recorded, *self.funded]}
                disk.write(dkg_home / RECORD_NAME, disk.dump_json(record))
            if cause:
                self.warning = (
                    f"The faucet at {self.faucet_url} did not fund {', '.join(_unfunded(wanted, self.funded))}: "
                    f"{cause}. The node runs, but cannot publish from them. The next run asks again, unless fund "
                    "is false."
                )
                return


def _unfunded(addresses: Sequence[str], funded: Sequence[str]) -> list[str]:
    known = {address.lower() for address in funded}
    return [address for address in addresses if address.lower() not in known]


def read_funded(dkg_home: Path) -> list[str]:
    """A damaged record counts as none: the idempotency key keeps the faucet from paying twice."""
    path = dkg_home / RECORD_NAME
    record = disk.load_object(disk.read(path)) or {}
    version, funded = record.get("formatVersion"), record.get("fundedWallets")
    if isinstance(version, int) and version > _FORMAT_VERSION:
        raise DkgError(f"{path} has formatVersion {version}, from a newer dkg.fleet. Upgrade the collection.")
    return [address for address in funded if isinstance(address, str)] if isinstance(funded, list) else []


def _ask(url: str, name: str, addresses: list[str]) -> tuple[list[str], str | None]:
    """The wallets that the faucet funded, and why not all of them."""
    key = f"init-{_MODE}-{re.sub('[^ -~]', '_', name)}-{','.join(sorted(addresses))}"
    body = {"mode": _MODE, "wallets": addresses}
    try:
        reply = http.call("POST", url, headers={"Idempotency-Key": key}, timeout=_CALL_SECONDS, body=body)
    except http.TimedOutError:
        return [], "it did not answer in time, though the transfer may still land"
    except http.NoAnswerError as error:
        return [], f"it is not reachable ({error})"
    if not 200 <= reply.status < 300:
        limit = ", its limit of three calls in eight hours from one IP address" if reply.status == 429 else ""
        return [], f"it answered with HTTP {reply.status}{limit}"
    statuses = {address: _statuses_of(address, reply.body.get("results")) for address in addresses}
    funded = [address for address in addresses if statuses[address] == ["success"] * _TRANSFERS_PER_WALLET]
    if funded == addresses:
        return funded, None
    if any("cooldown_active" in each for each in statuses.values()):
        return funded, "it pays a wallet only once in 12 hours (cooldown_active)"
    return funded, "it did not report both the ETH and the TRAC as sent"


def _statuses_of(address: str, results: Any) -> list[Any]:
    rows = [row for row in results if isinstance(row, dict)] if isinstance(results, list) else []
    return [row.get("status") for row in rows if str(row.get("address")).lower() == address.lower()]
