"""Whether something is a report.json."""

from __future__ import annotations

import json
from functools import cache
from typing import Any

from ansible.module_utils.basic import missing_required_lib

from ...module_utils._shared.errors import DkgError
from .._payload import COLLECTION_ROOT


def is_valid(report: object) -> bool:
    return bool(_validator().is_valid(report))


@cache
def _validator() -> Any:
    try:
        from jsonschema import Draft202012Validator
    except ImportError:
        raise DkgError(missing_required_lib("jsonschema", reason="on the controller")) from None
    return Draft202012Validator(json.loads((COLLECTION_ROOT / "schemas" / "report.schema.json").read_bytes()))
