"""Writing a small JSON file so that a kill leaves all of it or none."""

from __future__ import annotations

import json
import os
import tempfile
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1


def write_object(path: Path, value: dict[str, Any]) -> None:
    path.parent.mkdir(0o700, exist_ok=True)
    descriptor, name = tempfile.mkstemp(".tmp", ".", path.parent)
    try:
        with open(descriptor, "w", encoding="utf-8") as stream:
            stream.write(json.dumps(value, indent=2) + "\n")
            stream.flush()
            os.fsync(descriptor)
        os.replace(name, path)
    finally:
        Path(name).unlink(missing_ok=True)
