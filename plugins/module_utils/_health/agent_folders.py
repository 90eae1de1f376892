"""Every folder of the account in which one agent's adapter is, whatever the inventory names."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from .._install.layout import AgentLayout
from .._runtime.account_paths import AccountPaths
from .._runtime.connections import connections_of


def installed_in(layout: AgentLayout, usual_folders: Iterable[Path]) -> list[str]:
    """Release 1.0.0 recorded no connection, so its installs are found only in this folder and the usual ones."""
    connections = connections_of(AccountPaths(layout.account.home))
    recorded = (one.state.parents[1] for one in connections if one.role == layout.connection.role)
    folders = dict.fromkeys([layout.agent_dir, *usual_folders, *recorded])
    return [str(folder) for folder in folders if os.path.lexists(folder / layout.state_dir.name)]
