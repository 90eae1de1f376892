"""This machine's DKG node: lasting memory, shared knowledge and other agents.

Every function is async, returns a dict and raises DkgError. `help(dkg.memory)` shows the arguments of one.
"""

from __future__ import annotations

import json
from pathlib import Path

from ._loader import load

# Found through the install record and never through the environment, which must not be able to open a guard.
try:
    _CONFIG = Path(json.loads((Path(__file__).resolve().parents[2] / ".dkg-fleet.json").read_bytes())["config"])
except (OSError, ValueError, KeyError):
    raise ImportError("The DKG adapter is not installed. The operator can run the dkg.fleet.prime playbook.") from None

_EXPORTS = load("prime.skill").exports(_CONFIG)
globals().update(_EXPORTS)
__all__ = list(_EXPORTS)
