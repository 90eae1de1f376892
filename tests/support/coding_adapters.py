"""The modules for Claude Code and Codex, as the tests call them, and each agent's files in a scratch home."""

import json
import tomllib
from dataclasses import dataclass

from plugins.module_utils._shared.connections import CODING_AGENTS, SERVER_NAME
from tests.support import modules
from tests.support.homes import Home, read_json, write

THEIR_HOOK = {"matcher": "", "hooks": [{"type": "command", "command": "notify-send done"}]}
THEIR_HOOKS = '{\r\n\t"hooks": {"Stop": [' + json.dumps(THEIR_HOOK) + '], "SessionStart": [ ]}\r\n}'
THEIR_TOML_HOOK = '[[hooks.Stop]] # mine\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "true"\n'
THEIR_SERVERS = {
    "claude": '{\n  "numStartups": 1e3,\n  "key": "made-up-credential",\n  "mcpServers": {\n    "db": {}\n  }\n}',
    "codex": '# mine\nmodel = "m"\n\n[mcp_servers.db] # too\ncommand = "db"\nenv = { KEY = "made-up-credential" }\n',
}


@dataclass(frozen=True)
class Adapter:
    name: str
    home: Home

    agent = property(lambda self: CODING_AGENTS[self.name])
    folder = property(lambda self: self.home.path / self.agent.folder)
    state_dir = property(lambda self: self.folder / f".dkg-adapter-{self.name}")
    state_file = property(lambda self: self.state_dir / "setup-state.json")
    config = property(lambda self: self.state_dir / "dkg.json")
    settings = property(lambda self: self.folder / ("settings.json" if self.name == "claude" else "hooks.json"))
    theirs = property(lambda self: [self.settings, self.servers_file])

    @property
    def servers_file(self):
        return self.home.path / ".claude.json" if self.name == "claude" else self.folder / "config.toml"

    @property
    def hooks(self):
        return read_json(self.settings).get("hooks", {})

    @property
    def servers(self):
        if self.name == "claude":
            return read_json(self.servers_file).get("mcpServers", {})
        return tomllib.loads(self.servers_file.read_text("utf-8-sig")).get("mcp_servers", {})

    @property
    def is_hooked_up(self):
        has_hooks = all(self.hooks.get(event, []).count(ours) == 1 for event, ours in self.agent.hook_groups.items())
        return has_hooks and self.servers.get(SERVER_NAME, {}).items() >= self.agent.server.items()

    def use(self):
        """Give the developer hooks and servers of their own."""
        write(self.settings, THEIR_HOOKS, 0o640)
        write(self.servers_file, THEIR_SERVERS[self.name], 0o600)
        return self

    def add_server(self, name, **values):
        if self.name == "claude":
            write(self.servers_file, {**read_json(self.servers_file), "mcpServers": {**self.servers, name: values}})
        else:
            lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())
            write(self.servers_file, f"{self.servers_file.read_text()}\n[mcp_servers.{name}]\n{lines}")

    def add_hook(self, event, group):
        write(self.settings, {"hooks": {**self.hooks, event: [*self.hooks.get(event, []), group]}})

    def run(self, **arguments):
        return modules.run_module(f"{self.name}_adapter", self.home, **arguments)

    def converge(self, **arguments):
        return modules.converge(f"{self.name}_adapter", self.home, **arguments)

    def refusal(self, **arguments):
        return modules.refusal(f"{self.name}_adapter", self.home, **arguments)

    def health(self, **arguments):
        """The result, with `failing`: the checks that failed, by name."""
        result = modules.run_module(f"{self.name}_health", self.home, **arguments).succeeded()
        result.failing = {check["name"]: check["detail"] for check in result["checks"] if not check["ok"]}
        assert all(check["fix"] for check in result["checks"] if not check["ok"])
        return result

    def snapshot(self):
        return {path: entry for path, entry in self.home.snapshot().items() if ".bak." not in path}

    def round_trip(self, **arguments):
        """Install and remove, leaving nothing but the backups."""
        before = self.snapshot()
        self.run(**arguments).succeeded()
        assert self.is_hooked_up
        self.run(state="absent", **arguments).succeeded()
        assert self.snapshot() == before
