"""Lists and dictionaries, which `-e NAME=VALUE` and INI inventories give as text.

A refusal quotes neither the text nor YAML's message about it, since either may hold the token.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import yaml
from ansible.module_utils.common.validation import check_type_dict

from ..module_utils._shared.errors import DkgError

_ADVICE = "After -e, quote a value that has a space in it."


def as_list(value: object, name: str) -> list[Any]:
    """From `[ada, grace]`, `["ada", "grace"]` or `ada,grace`. An item stays text, even `no` or `007`."""
    if not isinstance(value, str):
        return list(value) if isinstance(value, (list, tuple)) else [str(value)] * bool(value)
    if not value.lstrip().startswith("["):
        return [item.strip() for item in value.split(",") if item.strip()]
    with suppress(yaml.YAMLError):
        if isinstance(items := yaml.load(str(value), yaml.BaseLoader), list):
            return items
    raise DkgError(f"{name} must be a list, such as [a,b]. {_ADVICE}")


def as_dict(value: object, name: str) -> dict[Any, Any]:
    """From `{"dev": 9201}`, `{dev: 9201}`, `{dev:9201}` or `dev=9201`."""
    if isinstance(value, str):
        value = _dictionary_in(value)
    if value is None or isinstance(value, Mapping):
        return dict(value or {})
    raise DkgError(
        f"{name} must be a dictionary, such as {{key: value}}. After -e, quote a value that has a space in it."
    )


def as_type(value: object, kind: object, name: str) -> Any:
    """`kind` is an argument spec's type. Ansible converts the other types by itself."""
    if isinstance(value, str) and kind in ("list", "dict"):
        return as_list(value, name) if kind == "list" else as_dict(value, name)
    return value


def is_set(value: object) -> bool:
    return value is not None and value != ""


def _dictionary_in(text: str) -> object:
    try:
        value = yaml.safe_load(str(text))
        if isinstance(value, dict):
            return dict(_pair(key, item) for key, item in value.items())
        return value and check_type_dict(text)
    except (yaml.YAMLError, TypeError, ValueError):
        return text


def _pair(key: object, value: object) -> tuple[object, object]:
    """Without a space after the colon, YAML reads `dev:9201` as a key that has no value."""
    if value is None and isinstance(key, str) and ":" in key:
        key, text = key.split(":", 1)
        value = yaml.safe_load(text)
    return key, value
