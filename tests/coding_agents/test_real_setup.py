"""The real programs accept what setup writes, removal survives their own edits, and health agrees with them."""

import json
import subprocess

import pytest

from tests.coding_agents.support import settle
from tests.support.agents import PATIENCE
from tests.support.coding_adapters import THEIR_HOOK, THEIR_TOML_HOOK, Adapter
from tests.support.coding_agents import Claude, Codex, closed_proxy
from tests.support.homes import write

pytestmark = pytest.mark.slow


@pytest.fixture
def options(home):
    with closed_proxy() as proxies:
        yield {"env": home.environ(**proxies), "cwd": home.path, "text": True}


def command_of(program, home, model, options):
    real = program(home, model)
    options["env"] |= real.variables
    return real.command[0]


@pytest.mark.parametrize("program", [Claude, Codex])
def test_the_agent_lists_our_server_and_keeps_what_it_added_meanwhile(program, home, node, model, options):
    def mcp(*arguments):
        return subprocess.check_output([command, "mcp", *arguments], **options, timeout=PATIENCE)

    adapter, command = Adapter(program.name, home), command_of(program, home, model, options)
    adapter.run().succeeded()
    mcp("add", *(["--scope=user"] if program is Claude else []), "theirs", "--", "true")
    assert ("Connected" if program is Claude else "enabled: true") in mcp("get", "dkg-fleet")
    assert adapter.run()["steps"] == []
    adapter.run(state="absent").succeeded()
    assert (list(adapter.servers), "theirs" in mcp("list")) == (["theirs"], True)


def test_claude_code_is_ready_once_a_session_has_called_the_hooks(home, node, model):
    claude = Adapter("claude", home)
    claude.run().succeeded()
    assert claude.health()["status"] == "idle"
    Claude(home, model).run("Hello")
    settle(home)
    assert claude.health()["status"] == "ready"


def test_codex_has_no_new_warning_if_the_developers_hooks_are_in_config_toml(home, node, model):
    codex = Adapter("codex", home)
    write(codex.servers_file, THEIR_TOML_HOOK)
    codex.run().succeeded()
    assert "hooks.json" not in Codex(home, model).run("Hello").stderr
    settle(home)
    assert len(node.turns) == 1
    write(codex.settings, {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}})
    assert "hooks.json" in Codex(home, model).run("Hello").stderr
    settle(home)


@pytest.mark.parametrize("file", ["hooks.json", "config.toml"])
def test_health_trusts_the_hooks_when_codex_does(home, node, model, options, file):
    codex = Adapter("codex", home)
    codex.use() if file == "hooks.json" else write(codex.servers_file, THEIR_TOML_HOOK)
    (codex.folder / "sessions").mkdir()
    codex.run().succeeded()
    command = [
        command_of(Codex, home, model, options),
        "app-server",
        "-cfeatures.plugins=false",
        "-cfeatures.apps=false",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as server:

        def ask(method, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)["result"]

        def ours():
            return [hook for hook in ask("hooks/list")["data"][0]["hooks"] if "dkg-fleet" in hook["command"]]

        def verdicts():
            return {hook["trustStatus"] for hook in ours()} == {"trusted"}, "trust" not in codex.health().failing

        ask("initialize", clientInfo={"name": "test", "version": "1"})
        assert (verdicts(), codex.health()["status"]) == ((False, False), "degraded")
        trust = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in ours()}
        ask("config/batchWrite", edits=[{"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": trust}])
        assert (verdicts(), codex.run()["steps"]) == ((True, True), [])
        if file == "hooks.json":
            write(codex.settings, {"hooks": {**codex.hooks, "Stop": [THEIR_HOOK, *codex.hooks["Stop"]]}})
        else:
            write(codex.servers_file, THEIR_TOML_HOOK + codex.servers_file.read_text())
        assert verdicts() == (False, False)
        server.kill()
