"""A module on the hot path imports this first, which saves a third of what our code adds to its start.

A module arrives as a zip of sources, and zipimport compiles each of them twice: the first time only to learn its name.
Its process then lives for a moment, so it needs no collection of cycles, on the way or at the exit.
"""

from __future__ import annotations

import atexit
import gc
import os
import sys
from zipimport import zipimporter

_FOLDER = os.path.dirname(__file__)


class _Importer(zipimporter):
    def get_filename(self, fullname: str) -> str:
        path = os.path.join(self.archive, self.prefix, fullname.rpartition(".")[2])
        return os.path.join(path, "__init__.py") if self.is_package(fullname) else f"{path}.py"


def _importer_for(path: str) -> _Importer:
    if not path.startswith(_FOLDER):
        raise ImportError(path)
    return _Importer(path)


# Not so under Mitogen, whose process lasts.
if isinstance(sys.path_importer_cache.get(_FOLDER), zipimporter):
    sys.path_hooks.insert(0, _importer_for)
    del sys.path_importer_cache[_FOLDER]
    gc.disable()
    atexit.register(gc.freeze)
