"""What the machine's operator allows. The node knows nothing of these rules, so they are checked on each call."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import DkgError, GuardError
from ..paths import is_under
from ..settings import Settings

PUBLISH = "allow_direct_publish"
ADMIN = "allow_context_graph_admin_tools"
SHARING, MESSAGING = "allow_sharing", "allow_messaging"
IMPORT = "import_roots"

IMPORT_LIMIT = 25 * 1024 * 1024

_ACTIONS = {
    PUBLISH: "Publishing, which is permanent and costs TRAC,",
    ADMIN: "Changing who is in a context graph",
    SHARING: "Showing data to other nodes",
    MESSAGING: "Sending to another node",
}
# The environment can close a guard and never open one. Any word but a yes closes, so that a typo fails safe.
_YES = ("1", "true", "yes", "on")
_SWITCHES = {
    **{f"DKG_{guard.upper()}": (guard, _YES) for guard in _ACTIONS},
    "DKG_PUBLISH_TOOL": (PUBLISH, (*_YES, "direct")),
}
_ROOT_VARIABLES = ("DKG_IMPORT_ROOTS", "DKG_HERMES_IMPORT_ROOTS", "HERMES_DKG_IMPORT_ROOTS")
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
    for variable, switched, is_yes in _switches(settings):
        if switched == guard and not is_yes:
            return f"{_ACTIONS[guard]} is switched off by {variable} in this agent's environment."
    return None


def closed_by_environment(settings: Settings) -> list[str]:
    return [guard for _variable, guard, is_yes in _switches(settings) if not is_yes]


def ignored_variables(settings: Settings) -> Iterator[tuple[str, str]]:
    """Each variable that asks for more than dkg.json allows, and its guard."""
    for variable, guard, is_yes in _switches(settings):
        if is_yes and not getattr(settings, guard):
            yield variable, guard
    for variable, roots in _narrowed_roots(settings):
        if not all(_is_under(_resolved(root), settings.import_roots) for root in roots):
            yield variable, IMPORT


def graph_id(named: str) -> str:
    """As the node understands it."""
    return named.strip().removeprefix("did:dkg:context-graph:")


def require_open(guard: str | None, settings: Settings, graph: str | None = None) -> None:
    if reason := refusal(guard, settings, graph):
        raise GuardError(reason)


def read_importable(file_path: str, settings: Settings) -> bytes:
    """The content of a file that really lies under an import root and does not look like a secret."""
    path = _resolved(file_path)
    if not _is_under(path, settings.import_roots):
        raise GuardError(f"{path} is under no import root. The operator can add one to {settings.role}_{IMPORT}.")
    for variable, roots in _narrowed_roots(settings):
        if not _is_under(path, roots):
            raise GuardError(f"{path} is outside the folders that {variable} names in this agent's environment.")
    secret = GuardError(f"{file_path} may hold a secret, and is refused whatever {settings.role}_{IMPORT} says.")
    if _is_secret(Path(file_path)) or _is_secret(path) or _is_ours(path, settings):
        raise secret
    content = _read(path)
    if any(mark.encode() in content for mark in ["PRIVATE KEY-----", *settings.access.secrets]):
        raise secret
    return content


def _switches(settings: Settings) -> Iterator[tuple[str, str, bool]]:
    """Each variable that is set, its guard, and whether it says yes."""
    for variable, (guard, yes) in _SWITCHES.items():
        if word := settings.environment.get(variable, "").strip().lower():
            yield variable, guard, word in yes


def _narrowed_roots(settings: Settings) -> Iterator[tuple[str, list[str]]]:
    for variable in _ROOT_VARIABLES:
        if value := settings.environment.get(variable, "").strip():
            yield variable, [root.strip() for root in value.split(os.pathsep) if root.strip()]


def _resolved(path: str) -> Path:
    if "\0" in path:
        raise DkgError(f"{path!r} is not a path.")
    return Path(os.path.realpath(os.path.expanduser(path)))


def _is_under(path: Path, roots: list[str]) -> bool:
    # A relative root would move with the agent's working directory.
    absolute = (root for root in map(str, roots) if os.path.isabs(os.path.expanduser(root)))
    return is_under(path, map(_resolved, absolute))


def _is_secret(path: Path) -> bool:
    return bool(_SECRET_NAME.search(path.name.lower()) or _SECRET_FOLDERS & {part.lower() for part in path.parts})


def _is_ours(path: Path, settings: Settings) -> bool:
    in_node_home = bool(settings.dkg_home) and is_under(path, [_resolved(settings.dkg_home)])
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
