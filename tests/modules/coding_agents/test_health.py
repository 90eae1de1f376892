import plistlib

import pytest

from plugins.module_utils._agents import claude as claude_host
from plugins.module_utils._agents import codex as codex_host
from tests.support.homes import read_json, write
from tests.support.modules import run_here

UPSTREAM = {
    "command": "/usr/bin/node",
    "args": ["/usr/lib/node_modules/@origintrail-official/dkg/cli.js", "mcp", "serve"],
}


def failing(adapter):
    health = adapter.health()
    health.failing.pop("trust", None)
    return health["status"], health.failing


def test_all_is_well_and_nothing_is_written_but_bytecode(adapter, home, node):
    adapter.use().run().succeeded()
    package = home.path / ".npm-global/lib/node_modules/agent"
    write(
        package / "package.json",
        {"name": {"claude": "@anthropic-ai/claude-code", "codex": "@openai/codex"}[adapter.name], "version": "1.2.3"},
    )
    (home.path / ".local/bin" / adapter.name).symlink_to(write(package / "bin/cli.js", "", 0o755))
    before = home.snapshot()
    health = adapter.health()
    expected = ("degraded", ["trust"]) if adapter.name == "codex" else ("idle", [])
    assert (health["status"], list(health.failing)) == expected
    assert {check["name"] for check in health["checks"]} >= {"hook", "server", "memory", "agent"}
    assert (health["versions"]["agent"], health["policy"]["mcp_tools"], health["flags"]) == ("1.2.3", "memory", [])
    assert {path: entry for path, entry in home.snapshot().items() if "__pycache__" not in path} == before
    assert adapter.run()["steps"] == []


def test_an_account_without_the_adapter_is_absent_until_its_files_come_back(adapter):
    write(adapter.servers_file, "{ not valid")
    health = adapter.health()
    assert (health["status"], health["installed_in"], health["skipped_checks"][0]["name"]) == ("absent", [], "agent")
    adapter.use().run().succeeded()
    saved = adapter.settings.read_bytes()
    adapter.run(state="absent").succeeded()
    write(adapter.settings, saved)
    assert (adapter.health()["status"], list(adapter.health().failing)) == ("drifted", ["installed", "entry"])


def test_code_that_does_not_start_fails_the_hook_and_the_server(claude, home, node):
    claude.run().succeeded()
    (settings,) = home.path.glob(".local/share/dkg-fleet/releases/*/dkg_fleet/settings.py")
    write(settings, "raise ImportError('no zlib here')")
    failed = failing(claude)[1]
    assert (set(failed), "no zlib here" in failed["server"]) == ({"files", "hook", "server"}, True)


def test_somebody_elses_command_is_not_started(claude, home, node):
    claude.run().succeeded()
    write(home.path / ".local/bin/dkg-fleet", f"#!/bin/sh\ntouch {home.path}/started\n", 0o755)
    status, failed = failing(claude)
    assert (status, set(failed), (home.path / "started").exists()) == ("degraded", {"command", "server"}, False)


def test_drift_is_named_and_a_run_mends_it(adapter, node):
    adapter.run().succeeded()
    adapter.servers_file.unlink()
    write(adapter.config, {**read_json(adapter.config), "mcp_tools": "all"})
    status, failed = failing(adapter)
    assert (status, set(failed), str(adapter.servers_file) in failed["entry"]) == ("drifted", {"config", "entry"}, True)
    adapter.run().succeeded()
    assert failing(adapter) == ("idle", {})
    write(adapter.servers_file, "{ not valid")
    assert "line 1" in failing(adapter)[1]["settings"]


def test_a_node_that_is_down_degrades(claude, node):
    claude.run().succeeded()
    node.stop()
    status, failed = failing(claude)
    assert (status, set(failed)) == ("degraded", {"node"})


def test_upstreams_server_is_pointed_out_and_left_alone(adapter, node):
    adapter.use().add_server("dkg", **UPSTREAM)
    adapter.add_server("other", command="claude", args=["mcp", "serve"])
    assert adapter.run().warnings.count("knows none of our guards") == 1
    status, failed = failing(adapter)
    assert (status, list(failed), adapter.servers["dkg"]) == ("idle", ["upstream"], UPSTREAM)


def test_claude_codes_switch_degrades_setup_and_health(claude, node):
    write(claude.settings, {"disableAllHooks": True})
    assert claude.run()["status"] == "degraded"
    status, failed = failing(claude)
    assert (status, "disableAllHooks" in failed["switches"]) == ("degraded", True)
    assert claude.run(config={"memory_mode": "tools-only"})["status"] == "configured"


def test_each_of_codexs_switches_is_named(codex, node):
    write(codex.settings, '\ufeff{"$schema": "", "hooks": {"PreToolUse": [{"hooks": [{"command": "x"}]}]}}')
    codex.run().succeeded()
    off = f'enabled = false\n[features]\nhooks = false\n[hooks.state."{codex.settings}:stop:0:0"]\nenabled = false\n'
    write(codex.servers_file, codex.servers_file.read_text() + off)
    status, failed = failing(codex)
    causes = ("byte order mark", "$schema", 'no "type"', "Our server", "[features]", "Our Stop hook")
    assert (status, [cause for cause in causes if cause not in failed["switches"]]) == ("degraded", [])


OURS = {"serverName": "dkg-fleet"}
HOOKS, SERVER = "switches the hooks off", "keeps our server out"


@pytest.mark.parametrize(
    ("name", "policy", "effects"),
    [
        ("managed-settings.json", {"allowManagedHooksOnly": True}, [HOOKS]),
        ("managed-settings.d/10.json", {"strictPluginOnlyCustomization": True}, [HOOKS, SERVER]),
        ("managed-settings.json", {"strictPluginOnlyCustomization": ["skills", "mcp"]}, [SERVER]),
        ("managed-settings.json", {"allowedMcpServers": []}, [SERVER]),
        ("managed-settings.json", {"allowedMcpServers": [OURS, {"serverCommand": ["db"]}]}, [SERVER]),
        ("managed-settings.json", {"allowedMcpServers": [OURS], "deniedMcpServers": [{"serverName": "db"}]}, []),
        ("managed-mcp.json", {"mcpServers": {}}, [SERVER]),
        ("home/.claude/remote-settings.json", {"deniedMcpServers": [OURS]}, [SERVER]),
        ("com.anthropic.claudecode.plist", plistlib.dumps({"disableAllHooks": True}), [HOOKS]),
        ("com.anthropic.claudecode.plist", b"<plist", []),
        ("requirements.toml", "allow_managed_hooks_only = true", [HOOKS]),
        ("requirements.toml", '[mcp_servers.db]\nidentity.command = "db"', [SERVER]),
        ("requirements.toml", '[mcp_servers.dkg-fleet]\nidentity.command = "/bin/sh"', []),
    ],
)
def test_an_administrators_policy_is_named(home, tmp_path, monkeypatch, name, policy, effects):
    """In this process, since a test may not write in /etc."""
    monkeypatch.setattr(claude_host, "MANAGED_FOLDERS", [tmp_path])
    monkeypatch.setattr(claude_host, "MANAGED_PREFERENCES", tmp_path)
    monkeypatch.setattr(codex_host, "REQUIREMENTS", tmp_path / "requirements.toml")
    agent, path = "codex" if name.endswith(".toml") else "claude", write(tmp_path / name, policy)
    warnings = str(run_here(f"{agent}_adapter", home, config={"use_node": False}).warnings)
    assert [effect for effect in (HOOKS, SERVER) if f"{path} {effect}" in warnings] == effects
    checks = {check["name"]: check["ok"] for check in run_here(f"{agent}_health", home).result["checks"]}
    assert checks["switches"] == (not effects)
