"""Makes `dkg_runtime` the package of that name in the adapter's release. An upgrade replaces this file."""

from __future__ import annotations

import json
from pathlib import Path

# Found through the install record and never through the environment, which must not be able to open a guard.
try:
    CONFIG = Path(json.loads((Path(__file__).resolve().parents[1] / ".dkg-fleet.json").read_bytes())["config"])
except (OSError, ValueError, KeyError):
    raise ImportError("The DKG adapter is not installed. The operator can run the dkg.fleet.prime playbook.") from None

__path__ = [str(CONFIG.parent / "releases" / "__RELEASE__" / "dkg_runtime")]
