"""How a change to dkg.json is shown: all of the policy, and of the token only that it changed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .._engine.steps import Diff

_SECRET = "bridge_token"
_URL_CREDENTIALS = re.compile(r"(?<=://).*@|(?<=[?#]).*")


def config_diff(path: Path, before: Mapping[str, Any], after: Mapping[str, Any], keys: Iterable[str]) -> Diff:
    """Only `keys` are shown: any other is somebody else's, and may be a secret."""
    old, new = ({key: shown(key, side[key]) for key in keys if key in side} for side in (before, after))
    if _SECRET in old and _SECRET in new and before[_SECRET] != after[_SECRET]:
        new[_SECRET] = "(hidden, changed)"
    return Diff(str(path), old, new)


def shown(key: str, value: Any) -> Any:
    if key == _SECRET:
        return "(hidden)"
    return _URL_CREDENTIALS.sub("(hidden)", value) if key.endswith("_url") and isinstance(value, str) else value
