"""The profile's running gateway, as its own files describe it."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..._runtime.clock import unix_seconds
from ..._runtime.disk import load_object
from ..._runtime.system.current import system
from ..._runtime.text import as_object
from .layout import Layout
from .overlay import readable_part


@dataclass(frozen=True)
class Gateway:
    pid: int
    started_at: float
    api_state: str | None
    served_profiles: list[Any]

    @classmethod
    def observe(cls, layout: Layout) -> Gateway | None:
        status_file, pid_file = layout.agent_dir / "gateway_state.json", layout.agent_dir / "gateway.pid"
        status = load_object(readable_part(status_file)) or {}
        pid = status.get("pid")
        if not isinstance(pid, int) or pid <= 0 or status.get("gateway_state") in ("stopped", "startup_failed"):
            return None
        api = as_object(as_object(status.get("platforms")).get("api_server"))
        with suppress(OSError, OverflowError):
            os.kill(pid, 0)
            start = status.get("start_time")
            if not (isinstance(start, int) and system.is_recycled(pid, start)):
                # The pid file is written once, at the start.
                started_at = (pid_file if pid_file.exists() else status_file).stat().st_mtime
                served = status.get("served_profiles")
                return cls(pid, started_at, api.get("state"), served if isinstance(served, list) else [])
        return None

    def predates(self, stamp: object) -> bool:
        return self.started_at < (unix_seconds(str(stamp)) or 0)


def restart_advice(layout: Layout) -> str:
    return f"Restart it: `{layout.command} gateway restart`."
