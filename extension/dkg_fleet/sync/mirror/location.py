"""Where the index of a node is, and what its parts are called."""

from __future__ import annotations

import hashlib
from pathlib import Path

from ...settings import Settings
from ...shared.client import Asset
from .status import RecallStatus

TURNS_PLACE = "turns"


def index_folder(settings: Settings) -> Path:
    """One for each node. The configured address names it, since the real one is unknown while the node is down."""
    address = settings.daemon_url.rstrip("/").replace("//localhost", "//127.0.0.1")
    name = hashlib.sha256(bytes(settings.access.dkg_home) + b"\0" + address.encode()).hexdigest()[:16]
    return settings.account.indexes / name


def status_of(settings: Settings) -> RecallStatus:
    return RecallStatus(settings.account, settings.path)


def facts_place(asset: Asset) -> str:
    return f"facts {asset.graph} {asset.name}"


def removals_place(asset: Asset) -> str:
    return f"removals {asset.graph} {asset.name}"


def team_place(graph: str) -> str:
    return f"team {graph}"


def team_in(place: str) -> str:
    return place.removeprefix(team_place(""))


def documents_place(graph: str, view: str) -> str:
    return f"documents {graph} {view}"
