"""Names the release in force. An upgrade writes a new release and then replaces this file."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

_FOLDER = Path(__file__).parents[2] / ".dkg-adapter-hermes" / "releases" / "__RELEASE__"


def load(name: str) -> ModuleType:
    """In a package named for the release, since the profiles of one gateway may be at different ones."""
    package = ModuleType(f"_dkg_fleet_{_FOLDER.name}")
    package.__path__ = []
    folders = sys.modules.setdefault(package.__name__, package).__path__
    if str(_FOLDER) not in folders:
        folders.append(str(_FOLDER))
    with noting_failure(name):
        return importlib.import_module(f"{package.__name__}.dkg_hermes.{name}")


@contextmanager
def noting_failure(part: str) -> Iterator[None]:
    """For health, which reports the file while it is there. Hermes goes on without us, and logs no cause."""
    note = _FOLDER / f"failed-to-load.{part}"
    try:
        yield
    except Exception as error:
        with suppress(OSError), open(os.open(note, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(f"{type(error).__name__}: {error}".encode(errors="replace"))
        raise
    with suppress(OSError):
        note.unlink()
