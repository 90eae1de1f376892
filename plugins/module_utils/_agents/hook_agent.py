"""The declaration of an agent that takes hooks and an MCP server, both of which call the account's `dkg-fleet`."""

from __future__ import annotations

import os
import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from .._setup.account import Account, find_programs, refuse_root_in
from .._setup.checks import Check, Finding, no_agent
from .._setup.installed import Layout
from .._setup.policy import Policy
from .._setup.probes import IMPORT_LOCK
from .._setup.resources import Adapter, Context, Part, Resource
from .._shared import disk
from .._shared.connections import SERVER_NAME, CodingAgent
from .._shared.errors import Fault
from .._shared.text import Json, as_object, as_text
from .table import AGENTS

if TYPE_CHECKING:
    from .._setup.health import Examination


class HookAgent(Adapter):
    needs_command = True
    agent: ClassVar[CodingAgent]
    package: ClassVar[str]  # on npm
    own_files: ClassVar[tuple[str, ...]] = ()  # in its folder

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.layout = context.installed.layout
        self.has_hooks = context.config.get("memory_mode") != "tools-only"
        self.resources = self.declare()
        self.title = AGENTS[self.agent.name].title
        self.switched_off = [*(self.hooks_off() if self.has_hooks else ()), *self.server_off()]
        self.trust_faults = self.untrusted() if self.has_hooks else None

    @classmethod
    def locate(cls, account: Account, options: Json) -> Layout:
        agent, given = cls.agent, options.get("agent_dir")
        named = given or agent.named_folder or f"~/{agent.folder}"
        folder = account.expand(named, "agent_dir" if given else agent.folder_variable)
        layout = Layout(account, agent.connection(folder), Policy(AGENTS[agent.name].settings))
        cls.place(layout)
        for path in (folder, *layout.edited):
            refuse_root_in(path)
        return layout

    @classmethod
    def programs(cls, home: Path) -> list[Path]:
        return find_programs(cls.agent.name, home, [f"{cls.agent.folder}/local", f".{cls.agent.name}/bin"])

    @classmethod
    def place(cls, layout: Layout) -> None:
        """Fills in the files that get our hooks and our server."""
        layout.owned = layout.edited = [layout.agent_dir / name for name in cls.own_files]
        layout.playbook = "dkg.fleet.agents"

    @abstractmethod
    def declare(self) -> list[Resource]: ...

    def their_servers(self) -> tuple[Path, Json]:
        return self.layout.agent_dir, {}

    def version_faults(self, _version: str) -> Iterator[Fault]:
        """For one that would not load us."""
        return iter(())

    def last_version(self) -> str | None:
        """If the program's files do not tell it."""
        return None

    def hooks_off(self) -> Iterator[Fault]:
        """The switches that keep our hooks from running. It may read the administrator's files."""
        return iter(())

    def server_off(self) -> Iterator[Fault]:
        return iter(())

    def untrusted(self) -> list[Fault] | None:
        """None for an agent that runs hooks unasked."""
        return None

    def unhooking_notes(self) -> Iterator[str]:
        return iter(())

    def switched_off_by_administrator(self, key: str, path: Path) -> Fault:
        return Fault(
            f"{key} in {path} switches the hooks off, so nothing is recalled or stored.",
            f"Change that policy, or set {self.agent.role}_memory_mode to tools-only.",
        )

    def server_barred_by_administrator(self, key: str, path: Path) -> Fault:
        return Fault(
            f"{key} in {path} keeps our server out, so {AGENTS[self.agent.name].title} has no memory tools.",
            f"Allow the server {SERVER_NAME} in that policy.",
        )

    @property
    def config(self) -> Json:
        """The node's own token is read from its home for each use, so no copy of it is made."""
        node = self.context.node
        token = {"bridge_token": node.token.value} if node.token and node.token not in node.own_tokens else {}
        return {**self.context.config, **token}

    def review(self, whole: Part, state: str) -> None:
        if state != "present" or not self.has_hooks:
            whole.notes += self.unhooking_notes()
        if state == "present":
            whole.state["profile"] = {"agentDir": str(self.layout.agent_dir)}
            whole.problems += map(" ".join, self.switched_off)
            whole.notes_on_change += map(" ".join, [*(self.trust_faults or ()), *self._unguarded_servers()])

    def examine(self, exam: Examination) -> Iterator[Finding]:
        with IMPORT_LOCK:  # each import adds to the time of every run
            from .hook_trials import trial_checks

        yield from self.examine_unconnected(exam)
        if program := self._program:
            exam.agent_version = version = _version(program, self.package) or self.last_version()
            yield Check.of("agent", self.version_faults(version or "0"), f"{self.title} is at {program}.")
        yield from trial_checks(exam, self.agent, has_hooks=self.has_hooks)
        yield Check.of("switches", self.switched_off, "Nothing of ours is switched off.")
        if self.trust_faults is not None:
            # Only the developer can trust them, and only after a rollout, and once they have the agent.
            means = "degraded" if program or os.path.isdir(self.layout.agent_dir / "sessions") else None
            check = Check.of("trust", self.trust_faults, "The developer trusts our hooks.", means=means)
            yield replace(check, holds_gate=False)
        yield Check.of("upstream", self._unguarded_servers(), "Upstream's server is not there.", means=None)
        is_called = exam.have_hooks_run if self.has_hooks else bool(program)
        exam.is_running = is_called and not self.trust_faults

    def examine_unconnected(self, exam: Examination) -> Iterator[Finding]:
        exam.other_folders = [self.layout.account.home / self.agent.folder]
        if not self._program:
            yield no_agent(f"{self.agent.name} command", f"`npm install -g {self.package}` installs {self.title}")

    @cached_property
    def _program(self) -> Path | None:
        return next(iter(self.programs(self.layout.account.home)), None)

    def _unguarded_servers(self) -> Iterator[Fault]:
        """Upstream's setup names its server dkg. One that was added by hand may have any name."""
        path, servers = self.their_servers()
        for name, server in servers.items():
            if name != SERVER_NAME and _is_upstreams(as_object(server)):
                yield Fault(
                    f"{path} also has upstream's DKG server, {name}, which knows none of our guards.",
                    f"It is the developer's. They can remove it with `{self.agent.name} mcp remove`.",
                )


def _is_upstreams(server: Json) -> bool:
    arguments = server.get("args")
    serves = server.get("enabled") is not False and isinstance(arguments, list) and arguments[-2:] == ["mcp", "serve"]
    return serves and ("DKG_HOME" in as_object(server.get("env")) or "dkg" in f"{server.get('command')} {arguments}")


def _version(program: Path, package: str) -> str | None:
    """From npm's package, or the path that other installers use. Even for --version, Codex writes in its folder."""
    path = program.resolve()
    for folder in list(path.parents)[:3]:
        if as_text((about := disk.read_object(folder / "package.json")).get("name")).startswith(package):
            return as_text(about.get("version")) or None
    return next((name for name in (path.name, path.parent.name) if re.fullmatch(r"\d+\.\d+\.\d+", name)), None)
