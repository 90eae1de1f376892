"""The marks by which we know our own files, and the format that this release writes."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .errors import DkgError

MANAGED_BY = "dkg.fleet"
FORMAT_VERSION = 1
MARK = {"managedBy": MANAGED_BY, "formatVersion": FORMAT_VERSION}


def refuse_newer_format(path: Path, stored: Mapping[str, Any]) -> None:
    version = stored.get("formatVersion")
    if isinstance(version, (int, float)) and version > FORMAT_VERSION:
        raise DkgError(
            f"{path} has formatVersion {version}, and this release of dkg.fleet reads up to {FORMAT_VERSION}. "
            "Nothing was changed. Upgrade the collection and run again."
        )
