"""Where everything lives in one Hermes profile."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..._engine.account import Account, refuse_root_in
from ..._install.layout import AgentLayout
from ..._runtime.connection_file import ConnectionFile
from ..._runtime.disk import names_in
from ..._runtime.errors import DkgError

DEFAULT_PROFILE = "default"
PROFILE_OPTIONS = {
    **{name: {"type": "str"} for name in ("profile", "hermes_home", "hermes_python")},
    "_pyyaml": {"type": "str", "no_log": True},
}

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_RESERVED = ("hermes", "test", "tmp", "root", "sudo")


class Layout(AgentLayout):
    def __init__(self, account: Account, home: Path) -> None:
        self.account = account
        self.agent_dir = home
        self.profile = home.name if home.parent.name == "profiles" else None
        self.root = home.parents[1] if self.profile else home
        self.settings = home / "config.yaml"
        self.env = home / ".env"
        self.config = home / "dkg.json"
        self.plugin = home / "plugins" / "dkg"
        self.skill = home / "skills" / "dkg-node"
        self.hook = home / "hooks" / "dkg-mode-b"
        self.unsent = home / "dkg-unsent"
        self.state_dir = home / ".dkg-adapter-hermes"
        self.state = self.state_dir / "setup-state.json"
        self.parked_state = self.state_dir / "setup-state.parked.json"
        self.receipt = self.state_dir / "installed.json"
        self.releases = self.state_dir / "releases"
        self.dispatches = self.state_dir / "mode-b"
        self.connection = ConnectionFile(
            "hermes_adapter", self.config, self.state, self.profile or DEFAULT_PROFILE, self.env
        )

    @classmethod
    def find(cls, hermes_home: str | None, profile: str | None, user: str | None) -> Layout:
        """As `HERMES_HOME=... hermes -p PROFILE` chooses. The active profile is a passing choice, and plays no part."""
        account = Account.current(user)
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

    @property
    def places(self) -> list[Path]:
        """Our folders among the developer's."""
        return [self.hook, self.plugin, self.skill]

    @property
    def written(self) -> list[Path]:
        return [self.agent_dir, self.settings, *(place.parent for place in self.places)]

    def other_profiles(self) -> list[Path]:
        """Their folders, the default profile's first."""
        profiles = self.root / "profiles"
        return [
            home for home in (self.root, *(profiles / name for name in names_in(profiles))) if home != self.agent_dir
        ]

    def may_hold_our_files(self) -> bool:
        """A quick look that reads no file, for a machine that may not have Hermes at all."""
        return any(map(os.path.lexists, (self.state_dir, self.config, *self.places)))

    @property
    def command(self) -> str:
        return f"hermes -p {self.profile}" if self.profile else "hermes"
