"""The profile's running gateway, as its own files describe it."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..._runtime.clock import unix_seconds
from ..._runtime.disk import load_object
from ..._runtime.text import as_object
from .layout import Layout
from .overlay import readable_part


@dataclass(frozen=True)
class Gateway:
    pid: int
    started_at: float
    api_state: str | None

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
            if not _is_recycled(pid, status.get("start_time")):
                # The pid file is written once, at the start.
                return cls(pid, (pid_file if pid_file.exists() else status_file).stat().st_mtime, api.get("state"))
        return None

    def predates(self, stamp: object) -> bool:
        return self.started_at < (unix_seconds(str(stamp)) or 0)


def restart_advice(layout: Layout) -> str:
    return f"Restart it: `{layout.command} gateway restart`."


def _is_recycled(pid: int, recorded_start: object) -> bool:
    """On Linux Hermes records the kernel's own start time, which a later process with the same pid does not share."""
    fields = readable_part(Path(f"/proc/{pid}/stat")).rpartition(b")")[2].split()
    return isinstance(recorded_start, int) and len(fields) > 19 and int(fields[19]) != recorded_start
