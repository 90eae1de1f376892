"""What travels with a module call: the files under extension/, and for Hermes a YAML parser."""

from __future__ import annotations

import json
import re
from importlib import resources
from pathlib import Path

import yaml

from ..module_utils._edit.json_document import decode
from ..module_utils._engine.packing import pack
from ..module_utils._engine.tree import fingerprint

COLLECTION_ROOT = Path(__file__).parents[2]

_RUNTIME = COLLECTION_ROOT / "plugins" / "module_utils" / "_runtime"
_LITTER = re.compile(
    r"__pycache__|\.\w+_cache|.*\.egg-info|.*\.pyc"  # caches
    r"|.*~|\..*\.sw[a-p]|\.?#.*"  # of editors
    r"|\.DS_Store|\._.*|Thumbs\.db"  # of file managers
)
# The half of PyYAML that loads, each file after those that it imports.
_PYYAML_FILES = "error tokens events nodes reader scanner parser composer constructor resolver"


def packed_payload(*folders: str) -> str:
    """These folders of extension/, and what every adapter installs for the account."""
    sources = {
        name: _sources(_RUNTIME if name == "dkg_runtime" else COLLECTION_ROOT / "extension" / name)
        for name in (*folders, "command", "launcher", "dkg_runtime")
    }
    return pack({**sources, "origin": ORIGIN})


def packed_pyyaml() -> str:
    """Without the imports among its files, since `_edit/pyyaml.py` runs them all in one namespace."""
    sources = {name: (resources.files("yaml") / f"{name}.py").read_text("utf-8") for name in _PYYAML_FILES.split()}
    return pack({f"yaml/{name}.py": re.sub(r"(?m)^from \.\w+ import .*", "", text) for name, text in sources.items()})


def _sources(folder: Path) -> dict[str, str]:
    """Bytes that are not UTF-8 travel as surrogates, which `placed` turns back."""
    names = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    wanted = (name for name in names if not any(map(_LITTER.fullmatch, name.parts)))
    return {name.as_posix(): decode((folder / name).read_bytes()) for name in wanted}


def _origin() -> dict[str, str]:
    """The build tells apart two installs from git that have the same version."""
    manifest = COLLECTION_ROOT / "MANIFEST.json"  # takes the place of galaxy.yml in an installed collection
    if manifest.exists():
        about = json.loads(manifest.read_bytes())["collection_info"]
    else:
        about = yaml.safe_load((COLLECTION_ROOT / "galaxy.yml").read_bytes())
    sources = json.dumps([_sources(COLLECTION_ROOT / "extension"), _sources(_RUNTIME)], sort_keys=True)
    return {"version": str(about["version"]), "build": fingerprint(sources.encode())}


ORIGIN = _origin()
