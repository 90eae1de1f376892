"""Where everything lives in one account's Prime Agent folder."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from ..._setup.account import Account, refuse_root_in
from ..._setup.installed import Installed, Layout
from ..._setup.policy import Policy
from ..._shared import disk, sessions
from ..._shared.connections import ConnectionFile
from ..._shared.service_files import ServiceFiles
from ..._shared.sessions import Descriptor
from ..table import AGENTS

AGENT_DIR_VARIABLE = "PRIME_AGENT_CODING_AGENT_DIR"
_POLICY = Policy(AGENTS["prime"].settings, upstream="@origintrail-official/dkg-adapter-prime-agent")


class PrimeLayout(Layout):
    def __init__(self, account: Account, agent_dir: Path, notes: Sequence[str] = ()) -> None:
        state_dir = agent_dir / ".dkg-adapter-prime-agent"
        connection = ConnectionFile("prime_adapter", state_dir / "dkg.json", state_dir / "setup-state.json")
        super().__init__(account, connection, _POLICY)
        self.notes = notes  # on how the folder was named
        self.settings, self.skill = agent_dir / "settings.json", agent_dir / "skills" / "dkg"
        self.service = ServiceFiles(state_dir)
        self.sessions = self.service.sessions
        # The node's Connect and Disconnect buttons know this folder's name, so they never leave two bridges loaded.
        self.loader = state_dir / "adapter-prime-agent" / "index.ts"
        self.edited, self.owned, self.unread = [self.settings], [self.skill], [self.sessions]

    @classmethod
    def find(cls, account: Account, agent_dir: str | None) -> PrimeLayout:
        named = None if agent_dir else os.environ.get(AGENT_DIR_VARIABLE)
        folder = account.expand(agent_dir or named or "~/.prime/agent", AGENT_DIR_VARIABLE if named else "agent_dir")
        refuse_root_in(folder)
        if named is None or os.path.isabs(named):
            return cls(account, folder)
        note = f"{AGENT_DIR_VARIABLE} is {named!r}, and the node takes it literally. Set it to {folder} for the node."
        return cls(account, folder, [note])


def descriptors_of(installed: Installed) -> list[Descriptor]:
    """None in a copy, since those are the sessions of the original."""
    folder = ServiceFiles(installed.layout.state_dir).sessions
    return sessions.discover(folder) if installed.tree.has_folder(folder) and not installed.state.former_dir else []


def is_extensions(descriptor: Descriptor, installed: Installed) -> bool:
    """The service's sessions need no reload: setup restarts it."""
    status = installed.tree.content(ServiceFiles(installed.layout.state_dir).status)
    return descriptor.pid != (disk.load_object(status) or {}).get("pid")
