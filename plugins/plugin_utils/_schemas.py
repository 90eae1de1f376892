"""The schemas of dkg.json. One that starts from another, with $ref, has that one's keys too."""

from __future__ import annotations

import json
from typing import Any

from ._payload import COLLECTION_ROOT


def config_schema(name: str) -> dict[str, Any]:
    schema = json.loads((COLLECTION_ROOT / "schemas" / name).read_bytes())
    base = config_schema(schema.pop("$ref")) if "$ref" in schema else {}
    return {**base, **schema, "properties": {**base.get("properties", {}), **schema.get("properties", {})}}
