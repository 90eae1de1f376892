"""One look at an account's Claude Code or Codex. Everything that a plan or a check on its files needs is read here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..._engine.tree import Tree
from ..._runtime.coding_agents import SERVER_NAME, prompts_folder
from ..._runtime.errors import Fault
from ..._runtime.text import Json, as_object
from .. import moving
from ..adapter_files import AdapterFiles
from ..agent_folder import AgentFolder, missing_folders
from ..backups import repository_notes
from ..policy import Policy
from ..receipt import Receipt
from ..state import SetupState
from .entries import Entry
from .host import Host
from .their_file import TheirFile

MEMORY_MODES = ("hooks", "tools-only")
TOOL_SETS = ("memory", "all")
POLICY = Policy("", MEMORY_MODES, own_keys=("mcp_tools",), defaults={"mcp_tools": TOOL_SETS[0]})


@dataclass(frozen=True)
class CodingAdapterFiles(AdapterFiles):
    policy = POLICY

    layout: Host

    @classmethod
    def observe(cls, host: Host) -> CodingAdapterFiles:
        tree = Tree.scan(host.state_dir, closed={prompts_folder(host.config)})
        state = SetupState.read(tree, host)
        tree = moving.translated(tree, host, state.move)
        return cls(host, tree, state, Receipt.read(tree, host), cls.read_config(tree, host))

    @property
    def records(self) -> Json:
        return as_object(self.state.stored.get("edited"))

    def their_file(self, entry: Entry) -> TheirFile:
        record = as_object(self.records.get(self.layout.record_name(entry.path)))
        return TheirFile.observe(entry, record, is_connected=not self.state.is_disconnected)


@dataclass(frozen=True)
class Machine:
    installed: CodingAdapterFiles
    hooks: TheirFile
    server: TheirFile
    hooks_off: list[Fault]
    untrusted: list[Fault] | None
    agent_folder: AgentFolder
    missing_folders: list[Path]
    backup_notes: dict[Path, list[str]]  # for a run that makes a backup of that file
    unsent_notes: Sequence[str] = ()  # read only for a removal

    @classmethod
    def observe(cls, installed: CodingAdapterFiles) -> Machine:
        host = installed.layout
        hooks, server = installed.their_file(host.hooks), installed.their_file(host.server)
        ignored = (
            Fault(f"{host.title} ignores all of {host.hooks.path}, because {cause}.", "The developer can mend that.")
            for cause in host.hooks_ignored(hooks.text, hooks.value)
        )
        return cls(
            installed=installed,
            hooks=hooks,
            server=server,
            hooks_off=[*host.hooks_off(hooks.value, server.value), *ignored],
            untrusted=host.untrusted(hooks.value, server.value),
            agent_folder=AgentFolder.observe(host.agent_dir, [hooks.file, server.file], [installed.tree]),
            missing_folders=missing_folders(host.state_dir),
            backup_notes={entry.path: list(repository_notes(entry.path)) for entry in (host.hooks, host.server)},
        )

    @property
    def created_folders(self) -> list[Path]:
        host = self.installed.layout
        return self.installed.state.created_among(host.state_dir.parents, host.agent_dir)

    def files_for(self, config: Json) -> tuple[list[TheirFile], list[TheirFile]]:
        """Those that should hold our entry, and those that should not."""
        return ([self.server, self.hooks], []) if has_hooks(config) else ([self.server], [self.hooks])

    def switched_off(self, config: Json) -> list[Fault]:
        server_off = self.installed.layout.server_off(self.hooks.value, self.server.value)
        return [*(self.hooks_off if has_hooks(config) else ()), *server_off]

    def unguarded_servers(self) -> Iterator[Fault]:
        """Upstream's setup names its server dkg. One that was added by hand may have any name."""
        host = self.installed.layout
        for name, server in host.server.servers(self.server.value).items():
            if (
                name != SERVER_NAME
                and as_object(server).get("enabled") is not False
                and _is_upstreams(as_object(server))
            ):
                yield Fault(
                    f"{host.server.path} also has upstream's DKG server, {name}, which knows none of our guards.",
                    f"It is the developer's. They can remove it with `{host.agent.name} mcp remove`.",
                )


def has_hooks(config: Json) -> bool:
    return config.get("memory_mode") != "tools-only"


def _is_upstreams(server: Json) -> bool:
    arguments = server.get("args")
    serves = isinstance(arguments, list) and arguments[-2:] == ["mcp", "serve"]
    return serves and ("DKG_HOME" in as_object(server.get("env")) or "dkg" in f"{server.get('command')} {arguments}")
