"""Checking a dkg.json against its schema, on the controller, before any host is touched."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ansible.module_utils.basic import missing_required_lib
from ansible.module_utils.common import validation

from ..module_utils._engine.packing import pack
from ..module_utils._runtime.disk import load_object
from ..module_utils._runtime.errors import DkgError
from ..module_utils._runtime.ownership import MANAGED_BY
from ._from_text import as_dict, as_list, is_set
from ._schemas import config_schema

# Imported here, once, rather than in each host's fork.
try:
    from jsonschema import Draft202012Validator
except ImportError:
    HAS_JSONSCHEMA = False
else:
    HAS_JSONSCHEMA = True


def adapter_arguments(agent: str, arguments: dict[str, Any], payload: str) -> dict[str, Any]:
    """For the module AGENT_adapter: the checked config, and the payload unless nothing is to be installed."""
    config = checked_config(arguments.get("config", {}), f"{agent}-config.schema.json", f"{agent}_adapter")
    if "bridge_token" in config:
        config["bridge_token"] = pack(config["bridge_token"])
    is_present = arguments.get("state", "present") == "present"
    return {**arguments, "config": config, "_payload": payload if is_present else None}


def checked_config(config: object, schema_name: str, role: str) -> dict[str, Any]:
    """The keys that are set. A refusal never quotes a value, as jsonschema's own messages do: it may be the token."""
    if not HAS_JSONSCHEMA:
        raise DkgError(missing_required_lib("jsonschema", reason="on the controller"))
    if isinstance(config, str):
        config = load_object(config.encode())
    if not isinstance(config, Mapping):
        raise DkgError(f"config must be a dictionary, or a JSON object. Check {role}_config_template.")
    trimmed = {key: value.strip() if isinstance(value, str) else value for key, value in config.items()}
    given = {key: value for key, value in trimmed.items() if is_set(value)}

    schema = config_schema(schema_name)
    rules = schema["properties"]
    given = {key: _converted(value, rules.get(key, {}).get("type"), f"{role}_{key}") for key, value in given.items()}
    errors = Draft202012Validator(schema).iter_errors({**given, "managedBy": MANAGED_BY})
    wrong = sorted({error.path[0] for error in errors})
    complaints = [f"{role}_{key} (config.{key}) must be {rules[key]['description']}." for key in wrong]
    complaints += [f"config has no key {key}; its keys are {', '.join(rules)}." for key in given if key not in rules]
    if complaints:
        raise DkgError(" ".join(complaints))
    given.pop("managedBy", None)
    return given


def _converted(value: Any, kind: object, name: str) -> Any:
    """As Ansible converts an option, since `-e` and INI inventories give only text. The schema judges the rest."""
    kinds = kind if isinstance(kind, list) else [kind]
    with suppress(TypeError):
        if "boolean" in kinds:
            return validation.check_type_bool(value)
    if isinstance(value, str) and "array" in kinds:
        return as_list(value, name)
    if isinstance(value, str) and "object" in kinds:
        return as_dict(value, name)
    return str(value) if kind == "string" and isinstance(value, int) and not isinstance(value, bool) else value
