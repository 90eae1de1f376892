"""What the machine's operator allows. The node knows nothing of these rules, so they are checked on each call."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..errors import DkgError, GuardError
from ..settings import Settings

PUBLISH = "allow_direct_publish"
ADMIN = "allow_context_graph_admin_tools"
IMPORT = "import_roots"

IMPORT_LIMIT = 25 * 1024 * 1024

_ACTIONS = {PUBLISH: "Publishing, which is permanent and costs TRAC,", ADMIN: "Changing who is in a context graph"}
_SECRET_FOLDERS = {".ssh", ".aws", ".azure", ".gcloud", ".gnupg", ".kube", ".docker", ".dkg", ".dkg-dev"}
_SECRET_NAME = re.compile(
    r"credential|keystore|secret|wallet|^\.env($|\.|rc)|^\.(netrc|npmrc|pypirc|pgpass)$|^auth\.(token|json)$"
    r"|^id_(rsa|dsa|ecdsa|ed25519)|\.(env|pem|key|p12|pfx)$"
)


def refusal(guard: str, settings: Settings) -> str | None:
    """Why PUBLISH or ADMIN is closed, or None if it is open. The environment can close one but not open it."""
    variable = f"DKG_{guard.upper()}"
    if not getattr(settings, guard):
        return f"{_ACTIONS[guard]} is not allowed here. The operator can set {settings.role}_{guard}: true."
    if not is_true(settings.environment.get(variable, "").strip() or "true"):
        return f"{_ACTIONS[guard]} is switched off by {variable} in this agent's environment."
    return None


def is_true(switch: str) -> bool:
    return switch.lower() in ("1", "true", "yes")


def require_open(guard: str, settings: Settings) -> None:
    if reason := refusal(guard, settings):
        raise GuardError(reason)


def read_importable(file_path: str, settings: Settings) -> bytes:
    """The content of a file that really lies under an import root and does not look like a secret."""
    path = _resolved(file_path)
    if not _is_under(path, settings.import_roots):
        raise GuardError(f"{path} is under no import root. The operator can add one to {settings.role}_{IMPORT}.")
    if (narrowed := settings.environment.get("DKG_IMPORT_ROOTS")) and not _is_under(path, narrowed.split(os.pathsep)):
        raise GuardError(f"{path} is outside the folders that DKG_IMPORT_ROOTS names in this agent's environment.")
    secret = GuardError(f"{file_path} may hold a secret, and is refused whatever {settings.role}_{IMPORT} says.")
    if _is_secret(Path(file_path)) or _is_secret(path) or _is_ours(path, settings):
        raise secret
    content = _read(path)
    if any(mark.encode() in content for mark in ["PRIVATE KEY-----", *settings.access.secrets]):
        raise secret
    return content


def _resolved(path: str) -> Path:
    if "\0" in path:
        raise DkgError(f"{path!r} is not a path.")
    return Path(os.path.realpath(os.path.expanduser(path)))


def _is_under(path: Path, roots: list[str]) -> bool:
    # A relative root would move with the agent's working directory.
    absolute = (root for root in map(str, roots) if os.path.isabs(os.path.expanduser(root)))
    return any(path.is_relative_to(_resolved(root)) for root in absolute)


def _is_secret(path: Path) -> bool:
    return bool(_SECRET_NAME.search(path.name.lower()) or _SECRET_FOLDERS & {part.lower() for part in path.parts})


def _is_ours(path: Path, settings: Settings) -> bool:
    in_node_home = bool(settings.dkg_home) and path.is_relative_to(_resolved(settings.dkg_home))
    return in_node_home or path == settings.path.resolve()


def _read(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise DkgError(f"{path} is not a file.")
        if path.stat().st_size > IMPORT_LIMIT:
            raise DkgError(f"{path} is over the limit of {IMPORT_LIMIT // 2**20} MiB.")
        return path.read_bytes()
    except OSError as error:
        raise DkgError(f"Cannot read {path}: {error.strerror}.") from None
