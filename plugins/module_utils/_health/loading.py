"""The health check `load`: did the release load when it was last tried?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._install import load_failures
from .._install.adapter_files import AdapterFiles
from .._runtime import disk
from .._runtime.errors import Fault
from .checks import Check

LOAD_OPTION = {"load_release": {"type": "bool", "default": False}}

_LONGEST_ERROR = 400


def load_check(installed: AdapterFiles, obstacles: Sequence[Fault] = ()) -> Iterator[Check]:
    """`obstacles` kept a trial from taking place, which says nothing against the release."""
    if installed.receipt is None or installed.receipt.is_from_1_0_0:
        return
    release = installed.layout.releases / installed.receipt.release
    # Not from the tree, since a trial has changed the notes after that was read.
    notes = (release / name for name in disk.names_in(release) if name.startswith(load_failures.PREFIX))
    errors = (" ".join(disk.read_text(note).replace(f"{release}/", "").split()) for note in notes)
    fix = "Run dkg.fleet.rollout, which mends the files and loads them again. If it fails, roll out another release."
    if faults := [Fault(f"The release did not load. {error[:_LONGEST_ERROR]}", fix) for error in errors]:
        yield Check.of("load", faults, "")
    else:
        yield Check.of("load", obstacles, "No load of this release has failed.", means=None)
