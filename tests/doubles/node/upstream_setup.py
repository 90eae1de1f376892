"""What the node does to Prime Agent's files for its Connect and Disconnect buttons, faults and all."""

import json
import re
import shutil
import time

from .wire import now

PACKAGE = "@origintrail-official/dkg-adapter-prime-agent"
GUARD = {
    "defaultToolExposure": "request-only",
    "allowDirectPublish": False,
    "allowContextGraphAdminTools": False,
    "requireExplicitApproval": True,
    "importRoots": [],
}


def state_dir(node):
    return node.agent_dir / ".dkg-adapter-prime-agent"


def setup(node):
    settings_file, folder = node.agent_dir / "settings.json", state_dir(node)
    settings = _read_settings(settings_file)
    state = _next_state(node, _read_state(node) or {})
    (folder / "sessions").mkdir(parents=True, exist_ok=True)
    _write(folder / "dkg.json", _config(node, state), 0o600)
    (folder / "dkg.json").chmod(0o600)

    entry, entries = state["extensionPath"], _entries(settings)
    if [item for item in entries if _is_own(item, entry)] != [entry]:
        if "priorSettings" not in state:
            backup = f"{settings_file}.bak.{_milliseconds()}"
            state["priorSettings"] = {"extensionsSnapshot": entries, "settingsBackupPath": backup, "capturedAt": now()}
            state["managedFiles"] += [backup, str(settings_file)]
            if settings_file.exists():
                shutil.copyfile(settings_file, backup)
        others = [item for item in entries if not _is_own(item, entry)]
        _write(settings_file, {**settings, "extensions": [*others, entry]})
    _write(folder / "setup-state.json", state, 0o600)


def restore(node):
    state, settings_file = _read_state(node), node.agent_dir / "settings.json"
    if state is None:
        return
    try:
        settings = _read_settings(settings_file)
        others = [item for item in _entries(settings) if not _is_own(item, state.get("extensionPath"))]
        if others != _entries(settings):
            _write(settings_file, {**settings, "extensions": others})
    except ValueError:
        backup = (state.get("priorSettings") or {}).get("settingsBackupPath")
        if not backup or not (node.agent_dir / backup).exists():
            raise
        settings_file.rename(f"{settings_file}.rejected.{_milliseconds()}")
        shutil.copyfile(backup, settings_file)


def _next_state(node, earlier):
    folder = state_dir(node)
    kept = {
        "daemonUrl": node.url,  # upstream's default is port 9200, which no test may reach
        "dkgHome": str(node.dkg_home),
        "contextGraph": "agent-context",
        "memoryAssertion": "memory",
        "publishGuard": GUARD,
        "installedAt": now(),
        "managedFiles": [str(folder / name) for name in ("setup-state.json", "sessions", "dkg.json")],
    }
    kept |= {key: earlier[key] for key in [*kept, "priorSettings"] if earlier.get(key) is not None}
    profile = {
        "agentDir": str(node.agent_dir),
        "settingsPath": str(node.agent_dir / "settings.json"),
        "stateDir": str(folder),
        "sessionsDir": str(folder / "sessions"),
        "memoryMode": "hooks",
    }
    return {
        "managedBy": PACKAGE,
        "version": "10.0.15",
        "status": "configured",
        "profile": profile,
        "extensionPath": str(node.dkg_home / "node_modules" / PACKAGE / "extension/dist/extension.js"),
        "updatedAt": now(),
        **kept,
    }


def _config(node, state):
    return {
        "managedBy": PACKAGE,
        "daemon_url": state["daemonUrl"],
        "dkg_home": state["dkgHome"],
        "bridge_token": node.accepted_tokens()[0],
        "context_graph": state["contextGraph"],
        "memory_assertion": state["memoryAssertion"],
        "memory_mode": "hooks",
        "publish_guard": state["publishGuard"],
    }


def _is_own(entry, extension_path):
    if not isinstance(entry, str):
        raise ValueError("An item of extensions is not a string")
    segments = set(re.split(r"[/\\]", entry))
    named = segments & {"adapter-prime-agent", "dkg-adapter-prime-agent"}
    return bool(named) or PACKAGE in entry or entry == extension_path


def _entries(settings):
    entries = settings.get("extensions")
    return entries if isinstance(entries, list) else []


def _read_settings(path):
    text = path.read_text() if path.exists() else ""
    settings = json.loads(text) if text.strip() else {}
    return settings if isinstance(settings, dict) else {}


def _read_state(node):
    try:
        return json.loads((state_dir(node) / "setup-state.json").read_text())
    except (OSError, ValueError):
        return None


def _write(path, value, mode=0o666):
    path.touch(mode)
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def _milliseconds():
    return time.time_ns() // 1_000_000
