"""The payload, sorted into the files that it becomes on the machine."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .._tree import fingerprint
from .layout import Layout

_LOADER = "loader.ts"


@dataclass(frozen=True)
class Release:
    digest: str
    folder: Path
    files: dict[Path, bytes]
    loader: bytes
    skill: dict[Path, bytes]

    @classmethod
    def unpack(cls, payload: Mapping[str, Mapping[str, str]], layout: Layout) -> Release:
        """`payload` holds the text of each file, by folder of `extension/` and by path within it."""
        extension = payload["prime"]
        digest = fingerprint(json.dumps(extension, sort_keys=True).encode())
        folder = layout.releases / digest
        files = _placed(extension, folder)
        loader = files.pop(folder / _LOADER).replace(b"__RELEASE__", digest.encode())
        tools = _placed(payload["dkg_tools"], layout.skill / "src" / "dkg_tools")
        return cls(digest, folder, files, loader, {**tools, **_placed(payload["prime_skill"], layout.skill)})


def _placed(files: Mapping[str, str], folder: Path) -> dict[Path, bytes]:
    return {folder / name: text.encode() for name, text in files.items()}
