"""What dkg.json says, and where it leads: the node's address and its tokens."""

from __future__ import annotations

import contextlib
import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from .errors import DkgError, NodeUnavailableError

DEFAULT_URL = "http://127.0.0.1:9200"


@dataclass(frozen=True)
class Settings:
    role: str
    """The Ansible role that wrote the file, whose variables a refusal names."""
    path: Path
    url_guessed: bool = False
    daemon_url: str = ""
    dkg_home: str = ""
    bridge_token: str = field(default="", repr=False)
    context_graph: str = "agent-context"
    memory_assertion: str = "memory"
    allow_direct_publish: bool = False
    allow_context_graph_admin_tools: bool = False
    import_roots: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, path: Path, role: str, state_path: Path | None = None) -> Settings:
        """A key that is missing or has the wrong type keeps its default, which for a guard is closed.

        `state_path` is the adapter's setup-state.json, if that is not beside dkg.json.
        """
        defaults = cls(role, path)
        try:
            config = dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise DkgError(f"Cannot read {path} ({error}). Run the dkg.fleet.{role} role again.") from None
        keys = [key.name for key in fields(cls) if key.name not in ("role", "path", "url_guessed")]
        given = {key: config[key] for key in keys if isinstance(config.get(key), type(getattr(defaults, key)))}
        guessed = _is_guess(given.get("daemon_url"), state_path or path.with_name("setup-state.json"))
        return cls(role, path, guessed, **given)

    def node_url(self) -> str:
        if self.daemon_url and not self.url_guessed:
            return self.daemon_url
        # A guessed port may be another user's node, which must not see our token.
        port = self._home_file("api.port").strip()
        if not (port.isdecimal() and 0 < int(port) < 65536):
            raise NodeUnavailableError(
                f"The DKG node is not running: {self.dkg_home} has no api.port. Try `dkg start`."
            )
        return f"http://127.0.0.1:{port}"

    def tokens(self) -> list[str]:
        """The provisioned token, then the node's current one, as far as they exist and differ."""
        tokens = dict.fromkeys([self.bridge_token.strip(), *self._node_tokens()[:1]])
        return [token for token in tokens if token and token.isascii() and token.isprintable()]

    def secrets(self) -> list[str]:
        """Every token that the node accepts, which must never be stored. Longest first, as one may contain another."""
        return sorted({self.bridge_token.strip(), *self._node_tokens()} - {""}, key=len, reverse=True)

    def _node_tokens(self) -> list[str]:
        lines = (line.strip() for line in self._home_file("auth.token").splitlines())
        return [line for line in lines if line and not line.startswith("#")]

    def _home_file(self, name: str) -> str:
        with contextlib.suppress(OSError, ValueError):
            if self.dkg_home:
                return Path(self.dkg_home, name).expanduser().read_text("utf-8-sig")
        return ""


def _is_guess(url: object, state_path: Path) -> bool:
    """What setup recorded about this address. Where it recorded nothing, the default address is a guess."""
    state: dict[str, Any] = {}
    with contextlib.suppress(OSError, ValueError, TypeError):
        state = dict(json.loads(state_path.read_bytes()))
    recorded = state.get("daemonUrlGuessed") if state.get("daemonUrl", url) == url else None
    return recorded if isinstance(recorded, bool) else url == DEFAULT_URL
