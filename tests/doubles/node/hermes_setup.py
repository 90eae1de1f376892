"""What the node does to a Hermes profile when its record is disconnected, at its most harmful."""

import json
from pathlib import Path


def restore(node):
    """Given a state file, it puts the old backup in place of config.yaml, and every later edit is lost."""
    home = node.integrations["hermes"]["metadata"].get("hermesHome")
    state_file = home and Path(home, ".dkg-adapter-hermes", "setup-state.json")
    if not state_file or not state_file.exists():
        return
    state = json.loads(state_file.read_text())
    backup = Path(state.get("priorMemoryProvider", {}).get("configBackupPath") or "")
    if backup.is_file():
        backup.replace(Path(home, "config.yaml"))
    state_file.write_text(json.dumps({**state, "status": "disconnected"}))
