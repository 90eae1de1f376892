"""Modules travel as a zip of sources, so compiling those is most of what a run with nothing to change costs."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from zipimport import zipimporter


class SourceZipImporter(zipimporter):
    """Python's own compiles each file twice: once just to learn whether it is a source or bytecode."""

    def get_filename(self, fullname: str) -> str:
        name = fullname.rpartition(".")[2] + ("/__init__.py" if self.is_package(fullname) else ".py")
        return os.path.join(self.archive, self.prefix, name)


def speed_up_imports() -> None:
    """Only in a process that runs from the zip, and so is this module's alone. Under Mitogen others share it."""
    if __spec__ and isinstance(__spec__.loader, zipimporter):
        sys.path_hooks.insert(0, SourceZipImporter)
        sys.path_importer_cache.clear()
        gc.set_threshold(100_000)  # imports make many objects, and no garbage
        atexit.register(gc.freeze)
