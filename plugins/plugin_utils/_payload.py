"""The files under extension/, packed to travel with a module call."""

from __future__ import annotations

from pathlib import Path

from ..module_utils._engine.packing import pack

COLLECTION_ROOT = Path(__file__).parents[2]

_RUNTIME = COLLECTION_ROOT / "plugins" / "module_utils" / "_runtime"
_SOURCE_SUFFIXES = {".md", ".py", ".sh", ".toml", ".ts", ".yaml"}


def packed_payload(*folders: str) -> str:
    return pack(
        {
            name: _sources(_RUNTIME if name == "dkg_runtime" else COLLECTION_ROOT / "extension" / name)
            for name in folders
        }
    )


def _sources(folder: Path) -> dict[str, str]:
    paths = sorted(path for path in folder.rglob("[!.]*") if path.suffix in _SOURCE_SUFFIXES)
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in paths}
