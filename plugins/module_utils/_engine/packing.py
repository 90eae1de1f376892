"""Values that travel from an action plugin to its module as one opaque `no_log` string.

Ansible logs ordinary options on the target, and stars a `no_log` value out of every result. A packed value is never
logged, and cannot occur in a result by chance as a short prompt would.
"""

from __future__ import annotations

import base64
import json
import zlib
from typing import Any


def pack(value: Any) -> str:
    return base64.b64encode(zlib.compress(json.dumps(value).encode())).decode()


def unpack(packed: str | None) -> Any:
    return json.loads(zlib.decompress(base64.b64decode(packed))) if packed else None
