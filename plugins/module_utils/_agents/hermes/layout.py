"""Where everything lives in one Hermes profile, and the addresses by which the node's chat reaches it."""

from __future__ import annotations

import ipaddress
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..._setup.account import Account, refuse_root_in
from ..._setup.installed import Layout
from ..._setup.policy import Policy
from ..._shared.address import is_node_url
from ..._shared.connections import ConnectionFile
from ..._shared.disk import names_in
from ..._shared.errors import DkgError
from ..._shared.text import as_object
from ..table import AGENTS

DEFAULT_PROFILE = "default"

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_RESERVED = ("hermes", "test", "tmp", "root", "sudo")


UPSTREAM = "@origintrail-official/dkg-adapter-hermes"
PRIMARY, TOOLS_ONLY = "provider", "tools-only"
_POLICY = Policy(AGENTS["hermes"].settings, UPSTREAM)

_ADDRESSES = ("gatewayUrl", "url", "healthUrl")


class HermesLayout(Layout):
    def __init__(self, account: Account, home: Path) -> None:
        self.profile = home.name if home.parent.name == "profiles" else None
        self.root = home.parents[1] if self.profile else home
        self.settings, self.env = home / "config.yaml", home / ".env"
        self.plugin, self.skill, self.hook = home / "plugins/dkg", home / "skills/dkg-node", home / "hooks/dkg-mode-b"
        state, name = home / ".dkg-adapter-hermes" / "setup-state.json", self.profile or DEFAULT_PROFILE
        super().__init__(account, ConnectionFile("hermes_adapter", home / "dkg.json", state, name, self.env), _POLICY)
        self.edited, self.owned = [self.settings], [self.hook, self.plugin, self.skill]

    @classmethod
    def find(cls, account: Account, hermes_home: str | None, profile: str | None) -> HermesLayout:
        """As `HERMES_HOME=... hermes -p PROFILE` chooses. The active profile is a passing choice, and plays no part."""
        named = hermes_home or os.environ.get("HERMES_HOME") or "~/.hermes"
        layout = cls(account, account.expand(named, "hermes_home" if hermes_home else "HERMES_HOME"))
        if profile == DEFAULT_PROFILE:
            layout = cls(account, layout.root)
        elif profile:
            if not _NAME.fullmatch(profile) or profile in _RESERVED:
                raise DkgError(
                    f"{profile!r} is not a Hermes profile name. Give up to 64 lower-case letters, digits, - and _, "
                    f"and none of {', '.join(_RESERVED)}."
                )
            layout = cls(account, layout.root / "profiles" / profile)
        refuse_root_in(layout.agent_dir)
        return layout

    def other_profiles(self) -> list[Path]:
        """Their folders, the default profile's first."""
        profiles = self.root / "profiles"
        return [
            home for home in (self.root, *(profiles / name for name in names_in(profiles))) if home != self.agent_dir
        ]

    def may_hold_our_files(self) -> bool:
        """A quick look that reads no file, for a machine that may not have Hermes at all."""
        return any(map(os.path.lexists, (self.state_dir, self.config, *self.owned)))

    @property
    def command(self) -> str:
        return f"hermes -p {self.profile}" if self.profile else "hermes"


def addresses_in(config: Mapping[str, Any]) -> dict[str, str]:
    bridge = as_object(config.get("bridge"))
    return {key: bridge[key].rstrip("/") for key in _ADDRESSES if is_node_url(bridge.get(key))}


def wanted_bridge(given: Mapping[str, str], on_host: Mapping[str, str], gateway_url: str | None) -> dict[str, str]:
    """`gateway_url` is the address that was settled on, if chat goes through a gateway."""
    bridge = {key: url for key, url in {**on_host, **given, "gatewayUrl": gateway_url}.items() if url}
    if "url" in bridge and not is_loopback(bridge["url"]):
        raise DkgError("bridge_url must be a loopback address. For a remote or WSL2 Hermes, set gateway_url instead.")
    bases = [bridge[key] + "/" for key in ("url", "gatewayUrl") if key in bridge]
    health = bridge.get("healthUrl")
    if health and not ((health + "/").startswith(tuple(bases)) and ".." not in health.split("/")):
        if "healthUrl" in given:
            raise DkgError("bridge_health_url must belong to bridge_url or gateway_url: it has to start with one.")
        del bridge["healthUrl"]  # it belonged to an address that has been replaced
    return {"protocol": "hermes-channel" if "url" in bridge else "hermes-openai", **bridge}


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
