"""What is particular to Copilot CLI. Our hooks have a file of their own, and its servers' file may have comments."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from .._setup import jsonc_splice
from .._setup.installed import Layout
from .._setup.owned_file import OwnedFile
from .._setup.resources import Resource
from .._setup.splice import Splice
from .._shared import disk
from .._shared.connections import COPILOT, HOOK_SECONDS, SERVER_NAME
from .._shared.errors import Fault
from .._shared.text import Json
from .hook_agent import HookAgent
from .hook_entries import ServerEntry

_SERVERS = "mcp-config.json"
_GO_BUILD_IDS = (b"\0Go\0\0", b"\xff Go build ID")  # in ELF and in Mach-O, near the start


class _Server(ServerEntry):
    first_keys: ClassVar[Json] = {"type": "local", "tools": ["*"]}
    strict = staticmethod(jsonc_splice.strict)
    with_member, without_member = staticmethod(jsonc_splice.with_member), staticmethod(jsonc_splice.without_member)


class Copilot(HookAgent):
    agent = COPILOT
    package = "@github/copilot"
    own_files = (f"hooks/{SERVER_NAME}.json",)

    @classmethod
    def programs(cls, home: Path) -> list[Path]:
        """AWS has a command of the same name, which is written in Go."""
        return [program for program in super().programs(home) if not _is_written_in_go(program)]

    @classmethod
    def place(cls, layout: Layout) -> None:
        super().place(layout)
        layout.edited = [*layout.owned, layout.agent_dir / _SERVERS]

    def declare(self) -> list[Resource]:
        """Its input does not name the event, so each line does."""
        events = ("sessionStart", "userPromptSubmitted", COPILOT.after_command, "agentStop")
        hooks = {
            one: [{"type": "command", "bash": COPILOT.hook_line(one), "timeoutSec": HOOK_SECONDS}] for one in events
        }
        content = disk.dump_json({"version": 1, "hooks": hooks}) if self.has_hooks else None
        self._entry = _Server(COPILOT, self.layout.agent_dir / _SERVERS)
        self._server = Splice(self.context, self._entry)
        return [self._server, OwnedFile(self.context, self.layout.owned[0], content)]

    def their_servers(self) -> tuple[Path, Json]:
        return self._entry.path, self._entry.servers(self._server.found.value)

    def hooks_off(self) -> Iterator[Fault]:
        for path in (self.layout.agent_dir / name for name in ("settings.json", "config.json")):
            if jsonc_splice.read_settings(path).get("disableAllHooks") is True:
                yield self.switched_off_by_administrator("disableAllHooks", path)


def _is_written_in_go(program: Path) -> bool:
    with suppress(OSError), program.open("rb") as stream:
        return any(map(stream.read(65536).__contains__, _GO_BUILD_IDS))
    return False
