"""What the machine's operator allows. The node knows nothing of these rules, so they are checked on each call."""

from __future__ import annotations

import re
from pathlib import Path

from ..settings import Settings
from ..shared.environment import (
    ADMIN,
    IMPORT,
    MESSAGING,
    PUBLISH,
    SHARING,
    is_under_roots,
    narrowed_roots,
    resolved,
    switches_in,
)
from ..shared.errors import DkgError, GuardError
from ..shared.paths import is_under

IMPORT_LIMIT = 25 * 1024 * 1024

_ACTIONS = {
    PUBLISH: "Publishing, which is permanent and costs TRAC,",
    ADMIN: "Changing who is in a context graph",
    SHARING: "Showing data to other nodes",
    MESSAGING: "Sending to another node",
}
_SECRET_FOLDERS = {".ssh", ".aws", ".azure", ".gcloud", ".gnupg", ".kube", ".docker", ".dkg", ".dkg-dev"}
_SECRET_NAME = re.compile(
    r"credential|keystore|secret|wallet|^\.env($|\.|rc)|^\.(netrc|npmrc|pypirc|pgpass)$|^auth\.(token|json)$"
    r"|^id_(rsa|dsa|ecdsa|ed25519)|\.(env|pem|key|p12|pfx)$|^\.claude\.json"
)


def refusal(guard: str | None, settings: Settings, graph: str | None = None) -> str | None:
    """Why a guard is closed, for this graph or for all. IMPORT is judged for each file instead."""
    if guard not in _ACTIONS:
        return None
    allowed = getattr(settings, guard)
    if not allowed:
        return f"{_ACTIONS[guard]} is not allowed here. The operator can set {settings.role}_{guard}: true."
    if isinstance(allowed, list) and graph is not None and graph_id(graph) not in map(graph_id, map(str, allowed)):
        return f"{_ACTIONS[guard]} is not allowed in {graph}. The operator can add it to {settings.role}_{guard}."
    if guard == PUBLISH and settings.publish_tool == "disabled":
        return f"{_ACTIONS[guard]} is not allowed here. The operator can set {settings.role}_publish_tool: direct."
    for variable, switched, is_yes in switches_in(settings):
        if switched == guard and not is_yes:
            return f"{_ACTIONS[guard]} is switched off by {variable} in this agent's environment."
    return None


def graph_id(named: str) -> str:
    """As the node understands it."""
    return named.strip().removeprefix("did:dkg:context-graph:")


def require_open(guard: str | None, settings: Settings, graph: str | None = None) -> None:
    if reason := refusal(guard, settings, graph):
        raise GuardError(reason)


def read_importable(file_path: str, settings: Settings) -> bytes:
    """The content of a file that really lies under an import root and does not look like a secret."""
    path = resolved(file_path)
    if not is_under_roots(path, settings.import_roots):
        raise GuardError(f"{path} is under no import root. The operator can add one to {settings.role}_{IMPORT}.")
    for variable, roots in narrowed_roots(settings):
        if not is_under_roots(path, roots):
            raise GuardError(f"{path} is outside the folders that {variable} names in this agent's environment.")
    secret = GuardError(f"{file_path} may hold a secret, and is refused whatever {settings.role}_{IMPORT} says.")
    if _is_secret(Path(file_path)) or _is_secret(path) or _is_ours(path, settings):
        raise secret
    content = _read(path)
    if any(mark.encode() in content for mark in ["PRIVATE KEY-----", *settings.access.secrets]):
        raise secret
    return content


def _is_secret(path: Path) -> bool:
    return bool(_SECRET_NAME.search(path.name.lower()) or _SECRET_FOLDERS & {part.lower() for part in path.parts})


def _is_ours(path: Path, settings: Settings) -> bool:
    in_node_home = bool(settings.dkg_home) and is_under(path, [resolved(settings.dkg_home)])
    return in_node_home or is_under(path, [settings.path])


def _read(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise DkgError(f"{path} is not a file.")
        if path.stat().st_size > IMPORT_LIMIT:
            raise DkgError(f"{path} is over the limit of {IMPORT_LIMIT // 2**20} MiB.")
        return path.read_bytes()
    except OSError as error:
        raise DkgError(f"Cannot read {path}: {error.strerror}.") from None
