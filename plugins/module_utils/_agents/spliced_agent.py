"""An agent whose hooks and server go into two files of the developer's."""

from __future__ import annotations

from abc import abstractmethod
from pathlib import Path

from .._setup.installed import Layout
from .._setup.resources import Resource
from .._setup.splice import Splice
from .._shared.errors import Fault
from .._shared.text import Json
from .hook_agent import HookAgent
from .hook_entries import HookEntries, ServerEntry


class SplicedAgent(HookAgent):
    @classmethod
    @abstractmethod
    def entries(cls, layout: Layout) -> tuple[HookEntries, ServerEntry]: ...

    @classmethod
    def place(cls, layout: Layout) -> None:
        layout.edited = [entry.path for entry in cls.entries(layout)]

    def declare(self) -> list[Resource]:
        self.hook_entries, self.server_entry = self.entries(self.layout)
        self.server, self.hooks = self.splices()
        return [self.server, self.hooks]

    def splices(self) -> tuple[Splice, Splice]:
        """Of the server, and of the hooks."""
        hooks = Splice(self.context, self.hook_entries, is_wanted=self.has_hooks)
        return Splice(self.context, self.server_entry), hooks

    def their_servers(self) -> tuple[Path, Json]:
        return self.server_entry.path, self.server_entry.servers(self.server.found.value)

    def ignored_because(self, cause: str) -> Fault:
        return Fault(
            f"{self.title} ignores all of {self.hook_entries.path}, because {cause}.", "The developer can mend that."
        )
