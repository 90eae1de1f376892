"""What travels with a module call: the release, and the libraries that read the agents' files.

All is packed when Ansible loads this, which is once, before it forks for each host.
"""

from __future__ import annotations

import json
import re
from importlib import resources
from pathlib import Path

import yaml

from ..module_utils._setup.json_splice import decode
from ..module_utils._setup.libraries import PYYAML_MODULES
from ..module_utils._setup.module import pack

COLLECTION_ROOT = Path(__file__).parents[2]
_LITTER = re.compile(
    r"__pycache__|\.\w+_cache|.*\.egg-info|.*\.pyc"  # caches
    r"|.*~|\..*\.sw[a-p]|\.?#.*"  # of editors
    r"|\.DS_Store|\._.*|Thumbs\.db"  # of file managers
)


def sources_in(folder: Path) -> dict[str, str]:
    """Links are followed. Bytes that are not UTF-8 travel as surrogates, which the module turns back."""
    names = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    wanted = (name for name in names if not any(map(_LITTER.fullmatch, name.parts)))
    return {name.as_posix(): decode((folder / name).read_bytes()) for name in wanted}


def _version() -> str:
    manifest = COLLECTION_ROOT / "MANIFEST.json"  # takes the place of galaxy.yml in an installed collection
    if manifest.exists():
        return str(json.loads(manifest.read_bytes())["collection_info"]["version"])
    return str(yaml.safe_load((COLLECTION_ROOT / "galaxy.yml").read_bytes())["version"])


def library_sources() -> dict[str, str]:
    """The controller's own PyYAML, and our copy of tomli: Python's tomllib does not read TOML 1.1, as Codex does."""
    files = (f"{name}.py" for name in PYYAML_MODULES)
    pyyaml = {f"yaml/{name}": (resources.files("yaml") / name).read_text("utf-8") for name in files}
    return {**pyyaml, **sources_in(COLLECTION_ROOT / "vendor")}


VERSION = _version()
PAYLOAD = pack({"version": VERSION, "files": sources_in(COLLECTION_ROOT / "extension")})
LIBRARIES = pack(library_sources())
