"""Where releases 1.0.0 and 1.1.0 kept what is now in the store."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from .paths import AccountPaths

QUEUE = "dkg-unsent"  # in an agent's folder, with one file for each write
REJECTED = ".rejected"
ERASE_MARKER = "0-0-erasing.json"  # an unfinished erase left a file and a folder there whose names start so

NOTICES, HISTORY, PROGRESS, DISPATCHES, PROMPTS = IN_STATE_DIR = (
    "notices.json",
    "history.json",
    "service-progress.json",
    "mode-b",
    "prompts",
)
INDEXES, WITNESSES = "index", "witnesses"  # in the account's data folder
ERASED, JOURNALS, WISH = "erased.json", "erasing", "wish.json"  # in the developer's


def queued(agent_dir: Path) -> list[Path]:
    """Oldest first, as a name starts with its time."""
    paths = sorted((agent_dir / QUEUE).glob("[!.]*.json*")) if os.access(agent_dir / QUEUE, os.R_OK) else []
    return [one for one in paths if one.name.endswith((".json", REJECTED)) and not one.name.startswith(ERASE_MARKER)]


def earlier_files(account: AccountPaths, state_dirs: Iterable[Path]) -> list[Path]:
    """Those that are there."""
    paths = [account.data / INDEXES, account.data / WITNESSES, account.config / ERASED]
    paths += account.config.glob(f"{JOURNALS}/*/{WISH}") if os.access(account.config, os.R_OK) else ()
    for state_dir in state_dirs:
        paths += queued(state_dir.parent)
        paths += () if os.path.islink(state_dir) else (state_dir / name for name in IN_STATE_DIR)
    return list(filter(os.path.lexists, paths))
