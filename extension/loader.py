"""Installed by dkg.fleet. Imports `dkg_fleet` from the account's release, for a Python that is not ours."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

# Setup fills in the account's data folder: from here, which holds when the home is moved, and as an absolute path.
_DATA_FOLDERS = ["__DATA__"]


def load(name: str) -> ModuleType:
    """`name` is a module of the package, below the agent's own name, such as `hermes.plugin`."""
    with noting_failure(name):
        return importlib.import_module(f"dkg_fleet.{name}")


@contextmanager
def noting_failure(name: str) -> Iterator[None]:
    """For health, which reports the note while it is there. An agent may go on without us, and log no cause."""
    agent, _dot, part = name.partition(".")
    note = _release() / f"failed-to-load.{part}@{agent}"
    try:
        yield
    except Exception as error:
        with suppress(OSError), open(os.open(note, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(f"{type(error).__name__}: {error}".encode(errors="replace"))
        raise
    with suppress(OSError):
        note.unlink()


def _release() -> Path:
    """A process keeps the release that it first imported, unless that has been deleted since."""
    imported = sys.modules.get("dkg_fleet")
    if imported and os.path.isdir(imported.__path__[0]):
        return Path(imported.__path__[0]).parent
    for data in (Path(__file__).resolve().parent / folder for folder in _DATA_FOLDERS):
        with suppress(OSError):
            release = (data / "releases" / (data / "current").read_text().strip()).resolve(strict=True)
            # Not through sys.path, which would expose the release's other files as top-level modules.
            if spec := importlib.util.spec_from_file_location("dkg_fleet", release / "dkg_fleet" / "__init__.py"):
                for name in [name for name in list(sys.modules) if name.startswith("dkg_fleet.")]:
                    sys.modules.pop(name, None)
                sys.modules["dkg_fleet"] = importlib.util.module_from_spec(spec)
                return release
    raise ImportError("dkg.fleet is not installed in this account. The operator can run the dkg.fleet.agents playbook.")
