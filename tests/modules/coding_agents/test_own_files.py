"""Gemini CLI, Copilot CLI and OpenCode, which take files of our own and are connected only where they are installed."""

import json
import sqlite3
from contextlib import closing

import pytest

from plugins.module_utils._setup.jsonc_splice import read_settings
from plugins.module_utils._shared.connections import CODING_AGENTS
from tests.modules.coding_agents.test_lifecycle import AS_SAVED
from tests.support.command import dkg_fleet
from tests.support.crashes import keep_the_release_installed, killed_runs, litter
from tests.support.homes import write
from tests.support.modules import converge, refusal, run_module

OURS = {
    "gemini": ".gemini/extensions/dkg-fleet/hooks/hooks.json",
    "copilot": ".copilot/hooks/dkg-fleet.json",
    "opencode": ".config/opencode/plugins/dkg-fleet.js",
}
THEIRS = {
    "gemini": ".gemini/settings.json",
    "copilot": ".copilot/mcp-config.json",
    "opencode": ".config/opencode/opencode.jsonc",
}
COMMENTED = '// Mine\n{\n  "mcpServers": { // these\n    "db": {"url": "https://db//"}, /* } */\n  },\n}\n'

each_agent = pytest.mark.parametrize("name", OURS)


def without_backups(home):
    return {path: entry for path, entry in home.snapshot().items() if ".bak." not in path}


def health(home, name):
    """The status, and what failed."""
    (result,) = run_module("dkg_health", home, agents=[name]).succeeded()["agents"]
    return result["status"], {check["name"]: check["detail"] for check in result["checks"] if not check["ok"]}


@each_agent
def test_setup_health_and_removal(name, home, node):
    theirs, before = write(home.path / THEIRS[name], COMMENTED), home.snapshot()
    converge("dkg_adapter", home, agents=[name])
    assert (health(home, name), theirs.read_text() == COMMENTED) == (("idle", {}), name != "copilot")
    write(home.path / OURS[name], "{}")
    assert health(home, name)[0] == "drifted"
    converge("dkg_adapter", home, agents=[name])
    converge("dkg_adapter", home, agents=[name], state="absent")
    assert without_backups(home) == before


@pytest.mark.usefixtures("loaders_only")
@pytest.mark.parametrize("form", AS_SAVED)
def test_copilots_servers_come_back_as_they_were_saved(form, home):
    path = write(home.path / ".copilot/config.json", {}).with_name("mcp-config.json")
    if (saved := AS_SAVED[form](COMMENTED)) is not None:
        write(path, saved)
    before = home.snapshot()
    run_module("dkg_adapter", home, agents=["copilot"]).succeeded()
    assert read_settings(path)["mcpServers"]["dkg-fleet"]["tools"] == ["*"]
    run_module("dkg_adapter", home, agents=["copilot"], state="absent").succeeded()
    assert without_backups(home) == before


@pytest.mark.slow
@pytest.mark.usefixtures("loaders_only")
@pytest.mark.parametrize("state", ["present", "absent"])
@each_agent
def test_every_kill_leaves_a_state_that_the_next_run_finishes_from(name, state, home):
    keep_the_release_installed(home)
    write(home.path / THEIRS[name], COMMENTED)
    before = without_backups(home)
    if state == "absent":
        run_module("dkg_adapter", home, agents=[name]).succeeded()
    for number in killed_runs("dkg_adapter", home, agents=[name], state=state):
        assert "db" in read_settings(home.path / THEIRS[name])["mcpServers"]
        if number % 2:
            run_module("dkg_adapter", home, agents=[name]).succeeded()
            assert ((home.path / OURS[name]).exists(), litter(home)) == (True, [])
        run_module("dkg_adapter", home, agents=[name], state="absent").succeeded()
        assert without_backups(home) == before


@each_agent
def test_a_file_of_theirs_with_our_name_is_never_touched(name, home):
    write(home.path / OURS[name], "mine")
    assert "not ours" in refusal("dkg_adapter", home, agents=[name])
    assert not run_module("dkg_adapter", home, agents=[name], state="absent").succeeded()["changed"]


@pytest.mark.parametrize("name", [*OURS, "prime", "hermes"])
def test_an_agent_that_is_not_there_gets_nothing_until_it_is(name, home):
    agents = [{"name": name, "only_if_installed": True}]
    assert (run_module("dkg_adapter", home, agents=agents).succeeded()["changed"], home.snapshot()) == (False, {})
    write(home.path / ".local/bin" / ("prime-agent" if name == "prime" else name), "#!/bin/sh\n", 0o755)
    assert run_module("dkg_adapter", home, agents=agents, check=True).succeeded()["changed"]


def test_the_copilot_of_aws_is_not_taken_for_githubs(home):
    write(home.path / ".local/bin/copilot", b"\x7fELF\4\0\0\0Go\0\0", 0o755)
    assert not run_module("dkg_adapter", home, agents=["copilot"]).succeeded()["changed"]


def test_a_broken_file_of_copilots_is_not_blamed_on_its_comments(home):
    write(home.path / THEIRS["copilot"], '// Mine\n{"mcpServers": oops}')
    message = refusal("dkg_adapter", home, agents=["copilot"])
    assert ("line 2, column 16" in message, "comments" in message.partition("line 2")[2]) == (True, False)


def test_an_import_names_the_chats_of_an_earlier_gemini(home):
    write(home.path / ".gemini/tmp/5e0b/chats/session-2025-09-01T10-00-1a2b.json", {"messages": []})
    run_module("dkg_adapter", home, agents=["gemini"], config={"use_node": False}).succeeded()
    done = dkg_fleet(home, "import", "--history", "--yes")
    assert "before Gemini CLI wrote JSON lines" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("name", "file", "settings"),
    [
        ("gemini", "settings.json", {"hooksConfig": {"enabled": False}}),
        ("gemini", "settings.json", {"mcp": {"allowed": ["db"]}}),
        ("copilot", "settings.json", {"disableAllHooks": True}),
    ],
)
def test_health_names_a_switch_that_keeps_us_out(name, file, settings, home, node):
    path = write(home.path / CODING_AGENTS[name].folder / file, f"// Mine\n{json.dumps(settings)}")
    run_module("dkg_adapter", home, agents=[name]).succeeded()
    status, failing = health(home, name)
    assert (status, f"{next(iter(settings))} in {path}" in failing["switches"]) == ("degraded", True)


def test_health_names_an_opencode_that_would_not_load_us(home, node):
    write(home.path / ".opencode/bin/opencode", "", 0o755)
    run_module("dkg_adapter", home, agents=["opencode"]).succeeded()
    with closing(sqlite3.connect(write(home.path / ".local/share/opencode/opencode.db", ""))) as database:
        database.execute("CREATE TABLE session AS SELECT '2.0.1' AS version, 1 AS time_created")
    status, failing = health(home, "opencode")
    assert (status, "OpenCode 2.0.1 does not load" in failing["agent"]) == ("degraded", True)
