"""The profile's running gateway, as its own files describe it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..._setup import redaction
from ..._setup.yaml_document import YamlDocument, value_at
from ..._shared.clock import unix_seconds
from ..._shared.disk import load_object, readable_part
from ..._shared.system import system
from ..._shared.text import as_object
from . import ports, settings
from .env import EnvFile
from .interpreter import Installation
from .layout import HermesLayout
from .overlay import Overlay

# From here on, a served profile's address takes only its own key, and a profile can be left out.
_KEY_FOR_EACH_PROFILE = (0, 19, 1)
# From here on, a gateway is shared unasked, and no longer skips a profile for having a key.
_SHARED_BY_DEFAULT = (0, 21, 4)

_SWITCH = "GATEWAY_MULTIPLEX_PROFILES"
_SERVICES = (".config/systemd/user/hermes-gateway-{}.service", "Library/LaunchAgents/ai.hermes.gateway-{}.plist")


class Gateway(NamedTuple):
    pid: int
    started_at: float
    api_state: str | None
    served_profiles: list[Any]

    @classmethod
    def observe(cls, layout: HermesLayout) -> Gateway | None:
        status_file, pid_file = layout.agent_dir / "gateway_state.json", layout.agent_dir / "gateway.pid"
        status = load_object(readable_part(status_file)) or {}
        pid = status.get("pid")
        if not isinstance(pid, int) or pid <= 0 or status.get("gateway_state") in ("stopped", "startup_failed"):
            return None
        api = as_object(as_object(status.get("platforms")).get("api_server"))
        with suppress(OSError, OverflowError):
            os.kill(pid, 0)
            start = status.get("start_time")
            if not (isinstance(start, int) and system.is_recycled(pid, start)):
                # The pid file is written once, at the start.
                started_at = (pid_file if pid_file.exists() else status_file).stat().st_mtime
                served = status.get("served_profiles")
                return cls(pid, started_at, api.get("state"), served if isinstance(served, list) else [])
        return None

    def predates(self, stamp: object) -> bool:
        return self.started_at < (unix_seconds(str(stamp)) or 0)


def restart_advice(layout: HermesLayout) -> str:
    return f"Restart it: `{layout.command} gateway restart`."


@dataclass(frozen=True)
class SharedGateway:
    """As one of the named profiles that it serves meets it."""

    layout: HermesLayout  # the default profile's
    url: str
    key: str = field(repr=False)  # the default profile's; without one there is no API server
    takes_default_key: bool
    skips_profile_with_key: bool

    @classmethod
    def observe(
        cls, layout: HermesLayout, hermes: Installation | None, given_url: str | None = None
    ) -> SharedGateway | None:
        """None for a profile that has a gateway of its own. An address that the operator gives can tell us more."""
        if not layout.profile:
            return None
        default = HermesLayout(layout.account, layout.root)
        overlay = Overlay.observe(default)
        variables = {**EnvFile.parse(readable_part(default.env)).values, **overlay.env}
        documents = [overlay.document.value if overlay.document else {}, _settings_of(default)]
        has_own_keys, is_default = (
            bool(hermes and hermes.is_at_least(version)) for version in (_KEY_FOR_EACH_PROFILE, _SHARED_BY_DEFAULT)
        )
        is_shared = _is_switched_on(variables, documents) or (is_default and not _has_own_gateway(layout))
        is_left_out = has_own_keys and _is_left_out(layout, documents)
        if (is_left_out or not is_shared) and not is_shared_url(given_url, layout):
            return None
        extra = as_object(_first(documents, ("platforms", "api_server", "extra")))
        port, key = (api_setting(name, variables, extra) for name in ("port", "key"))
        redaction.remember(key)
        url = f"http://127.0.0.1:{ports.as_port(port) or ports.DEFAULT_PORT}/p/{layout.profile}"
        return cls(default, url, key, not has_own_keys, not is_default)


def api_setting(name: str, variables: Mapping[str, str], extra: Mapping[str, Any]) -> str:
    """The environment wins over config.yaml, which has the same settings."""
    return variables.get(f"API_SERVER_{name.upper()}", "").strip() or str(extra.get(name) or "")


def is_shared_url(url: str | None, layout: HermesLayout) -> bool:
    return bool(url and layout.profile and urlsplit(url).path == f"/p/{layout.profile}")


def _is_switched_on(variables: Mapping[str, str], documents: list[Any]) -> bool:
    switch = variables.get(_SWITCH, os.environ.get(_SWITCH, ""))
    if ports.is_true(switch) or switch.strip().lower() in ("0", "false", "no", "off"):
        return ports.is_true(switch)
    return ports.is_true(str(_first(documents, ("multiplex_profiles",), ("gateway", "multiplex_profiles"))))


def _has_own_gateway(layout: HermesLayout) -> bool:
    """Hermes does not take such a profile over until the developer migrates it."""
    services = (layout.account.home / path.format(layout.profile) for path in _SERVICES)
    return any(map(os.path.exists, services)) or Gateway.observe(layout) is not None


def _is_left_out(layout: HermesLayout, documents: list[Any]) -> bool:
    allowed = _first(documents, ("gateway", "multiplex_profile_allowlist"))
    is_unlisted = isinstance(allowed, list) and layout.profile not in [str(one).strip().lower() for one in allowed]
    return is_unlisted or ports.is_true(str(value_at(_settings_of(layout), ("gateway", "standalone"))))


def _settings_of(layout: HermesLayout) -> dict[Any, Any]:
    """A file that does not parse will be mended, and a key that we wrote meanwhile would then take bots offline."""
    parsed = settings.parse(content := readable_part(layout.settings))
    if isinstance(parsed, YamlDocument):
        return parsed.value
    return {"multiplex_profiles": True} if b"multiplex_profiles" in content else {}


def _first(documents: list[Any], *paths: tuple[str, ...]) -> Any:
    values = (value_at(document, path) for document in documents for path in paths)
    return next((value for value in values if value is not None), None)
