"""Where everything lives in one account's Prime Agent folder."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from ..._engine.account import Account, refuse_root_in
from ..._engine.locks import FolderLock
from ..._install.layout import AgentLayout
from ..._runtime.connection_file import ConnectionFile
from ..._runtime.service_files import ServiceFiles

AGENT_DIR_VARIABLE = "PRIME_AGENT_CODING_AGENT_DIR"


class Layout(AgentLayout):
    def __init__(self, account: Account, agent_dir: Path, notes: Sequence[str] = ()) -> None:
        self.account = account
        self.notes = notes  # on how the folder was named
        self.agent_dir = agent_dir
        self.settings = agent_dir / "settings.json"
        self.settings_lock = FolderLock(agent_dir / "settings.json.lock")
        self.skill = agent_dir / "skills" / "dkg"
        self.unsent = agent_dir / "dkg-unsent"
        self.state_dir = agent_dir / ".dkg-adapter-prime-agent"
        self.state = self.state_dir / "setup-state.json"
        self.parked_state = self.state_dir / "setup-state.parked.json"
        self.receipt = self.state_dir / "installed.json"
        self.displaced = self.state_dir / "displaced.json"
        self.config = self.state_dir / "dkg.json"
        self.service = ServiceFiles(self.state_dir)
        self.sessions = self.service.sessions
        self.releases = self.state_dir / "releases"
        self.connection = ConnectionFile("prime_adapter", self.config, self.state)
        # The node's Connect and Disconnect buttons know this folder's name, so they never leave two bridges loaded.
        self.loader = self.state_dir / "adapter-prime-agent" / "index.ts"

    @property
    def written(self) -> list[Path]:
        return [self.agent_dir, self.settings, self.skill.parent]

    @classmethod
    def find(cls, agent_dir: str | None, user: str | None) -> Layout:
        account = Account.current(user)
        named = None if agent_dir else os.environ.get(AGENT_DIR_VARIABLE)
        folder = account.expand(agent_dir or named or "~/.prime/agent", AGENT_DIR_VARIABLE if named else "agent_dir")
        refuse_root_in(folder)
        if named is None or os.path.isabs(named):
            return cls(account, folder)
        note = f"{AGENT_DIR_VARIABLE} is {named!r}, and the node takes it literally. Set it to {folder} for the node."
        return cls(account, folder, [note])
