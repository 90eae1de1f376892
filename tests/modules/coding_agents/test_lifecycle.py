"""Setup and removal, on the files that developers have."""

import json

import jsonschema
import pytest

from plugins.plugin_utils._config import config_schema
from tests.hermes.support import assert_valid
from tests.support import prime
from tests.support.coding_adapters import THEIR_HOOK, THEIR_HOOKS, THEIR_SERVERS
from tests.support.homes import TOKEN, read_json, write

AS_SAVED = {
    "missing": lambda text: None,
    "empty": lambda text: "",
    "blank": lambda text: " \r\n",
    "byte-order-mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n"),
    "no-last-line-end": str.rstrip,
    "more-line-ends": lambda text: text + "\n\n",
}


def test_setup_adds_ours_last_and_removal_leaves_only_the_backups(adapter, node):
    before = adapter.use().snapshot()
    result = adapter.converge()
    assert (result["status"], adapter.is_hooked_up, list(adapter.servers)) == ("configured", True, ["db", "dkg-fleet"])
    assert adapter.hooks["Stop"] == [THEIR_HOOK, {"hooks": [adapter.agent.hook]}]
    assert_valid(adapter.state_file, "coding-agent-state")
    assert_valid(adapter.state_dir / "installed.json", "receipt")
    config = read_json(adapter.config)
    jsonschema.validate(config, config_schema(adapter.name))
    assert (config["allow_direct_publish"], config["mcp_tools"], "bridge_token" in config) == (False, "memory", False)
    assert not any(text in json.dumps(result) for text in ("made-up-credential", "notify-send", node.token))

    assert adapter.converge(state="absent")["restore"] == "surgical"
    assert adapter.snapshot() == before
    copied = [THEIR_HOOKS, THEIR_SERVERS["codex"]] if adapter.name == "codex" else [THEIR_HOOKS]
    backups = list(adapter.home.path.rglob("*.bak.*"))
    assert {(path.read_bytes().decode(), path.stat().st_mode & 0o777) for path in backups} == {
        (one, 0o600) for one in copied
    }
    assert not [request for request in node.requests if "integrations" in request.path]


@pytest.mark.parametrize("form", AS_SAVED)
def test_files_come_back_as_they_were_saved(adapter, form):
    for path, text in zip(adapter.theirs, (THEIR_HOOKS, THEIR_SERVERS[adapter.name]), strict=True):
        if (saved := AS_SAVED[form](text)) is not None:
            write(path, saved)
    adapter.round_trip()


@pytest.mark.parametrize("text", ["{ }", '{"hooks":{\n}}', '{"mcpServers": {}, "hooks": {"Stop": [{"hooks": []}]}}'])
def test_what_was_empty_stays_as_it_was_spelled(claude, text):
    for path in claude.theirs:
        write(path, text)
    claude.round_trip()


def test_what_the_developer_adds_afterwards_stays_and_moves_nothing(adapter):
    adapter.run().succeeded()
    adapter.add_hook("Stop", THEIR_HOOK)
    adapter.add_server("later", command="later")
    assert adapter.run()["steps"] == []
    result = adapter.converge(state="absent")
    assert (adapter.hooks, adapter.servers) == ({"Stop": [THEIR_HOOK]}, {"later": {"command": "later"}})
    assert ("until /hooks trusts them again" in result.warnings) == (adapter.name == "codex")


def test_a_hook_that_was_changed_doubled_or_given_company_is_mended_in_its_place(adapter):
    adapter.run().succeeded()
    ours, theirs = adapter.agent.hook, THEIR_HOOK["hooks"][0]
    stop = [{"hooks": [theirs, {**ours, "timeout": 1}]}, THEIR_HOOK, {"hooks": [ours]}]
    write(adapter.settings, {"hooks": {**adapter.hooks, "Stop": stop, "PreToolUse": [{"hooks": [ours]}]}})
    adapter.converge()
    assert (adapter.hooks["Stop"], set(adapter.hooks)) == (
        [{"hooks": [theirs, ours]}, THEIR_HOOK],
        set(adapter.agent.hook_groups),
    )
    adapter.converge(state="absent")
    assert adapter.hooks == {"Stop": [{"hooks": [theirs]}, THEIR_HOOK]}


def test_a_permission_in_our_table_outlasts_a_repair_and_goes_with_the_server(codex):
    before = codex.use().snapshot()
    codex.run().succeeded()
    text = codex.servers_file.read_text().replace('"/bin/sh"', '"made-up-credential"')
    write(codex.servers_file, f'{text}\n[mcp_servers.dkg-fleet.tools.dkg_memory]\napproval_mode = "approve"\n')
    assert "made-up-credential" not in json.dumps(codex.converge())
    assert (codex.is_hooked_up, list(codex.servers["dkg-fleet"]["tools"])) == (True, ["dkg_memory"])
    codex.converge(state="absent")
    assert codex.snapshot() == before


def test_a_server_of_the_developers_with_our_name_is_never_touched(adapter):
    adapter.use().add_server("dkg-fleet", command="mine")
    assert "is not ours" in adapter.refusal()
    assert adapter.converge(state="absent")["steps"] == []


def test_disconnecting_keeps_our_files_and_reconnecting_keeps_the_first_backup(adapter):
    originals = [path.read_bytes() for path in adapter.use().theirs]
    adapter.run(config={"context_graph": "team"}).succeeded()
    backups = set(adapter.folder.glob("*.bak.*"))
    assert adapter.converge(state="disconnected")["status"] == "disconnected"
    assert [path.read_bytes() for path in adapter.theirs] == originals
    write(adapter.settings, '{"hooks": { }}')
    adapter.converge()
    assert (read_json(adapter.config)["context_graph"], set(adapter.folder.glob("*.bak.*"))) == ("team", backups)
    adapter.converge(state="absent")
    assert adapter.settings.read_text() == '{"hooks": { }}'


def test_tools_only_has_no_hooks(adapter):
    adapter.use().run().succeeded()
    result = adapter.converge(config={"memory_mode": "tools-only", "mcp_tools": "all"})
    assert (adapter.settings.read_bytes().decode(), "dkg-fleet" in adapter.servers) == (THEIR_HOOKS, True)
    assert "trust" not in result.warnings


def test_a_token_that_is_given_is_kept_and_never_shown(adapter):
    assert TOKEN not in json.dumps(adapter.converge(config={"bridge_token": TOKEN}))
    assert (adapter.run()["steps"], read_json(adapter.config)["bridge_token"]) == ([], TOKEN)


def test_a_wrong_value_is_refused_by_its_variables_name(adapter):
    message = adapter.refusal(config={"mcp_tools": "some", "dkg_home": "relative"})
    assert all(f"{adapter.name}_adapter_{key} " in message for key in ("mcp_tools", "dkg_home"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("hooks.json", "{\n  // mine\n}", "line 2, column 3: this is not valid JSON"),
        ("hooks.json", '{"hooks": null}', '"hooks" is not an object'),
        ("hooks.json", '{"hooks": {"Stop": {}}}', '"Stop" is not a list'),
        ("hooks.json", '{"hooks": {}, "hooks": {}}', "twice"),
        ("config.toml", "a = 1\n[b]\n[b]\n", "line 3, column 3: this is not valid TOML (Cannot declare"),
        ("config.toml", 'a = "C:\\Users"\n', "a Windows path needs single quotes"),
        ("config.toml", "a = 1\n".encode("utf-16"), "save it in UTF-8"),
        ("config.toml", "mcp_servers = { db = {} }\n", "Write it as [mcp_servers.NAME] tables"),
        ("config.toml", "a = " + "[" * 10_000, "nested deeper"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_edited_safely_is_refused_before_any_write(codex, name, content, cause):
    path = write(codex.folder / name, content)
    message = codex.refusal()
    assert (message.startswith(f"{path}, line"), cause in message) == (True, True), message
    assert codex.run(state="absent").succeeded()["steps"] == []


def test_files_that_no_longer_parse_come_back_from_their_backups(codex):
    originals = [path.read_bytes() for path in codex.use().theirs]
    codex.run().succeeded()
    broken = {write(path, path.read_bytes() + b"oops").read_bytes() for path in codex.theirs}
    assert codex.converge(state="absent")["restore"] == "backup-file"
    assert [path.read_bytes() for path in codex.theirs] == originals
    assert {path.read_bytes() for path in codex.folder.glob("*.rejected.*")} == broken


def test_claude_codes_state_is_never_rolled_back(claude):
    claude.run().succeeded()
    write(claude.servers_file, claude.servers_file.read_bytes() + b"oops")
    assert "has no backup" in claude.refusal(state="absent")


def test_removal_needs_no_state(adapter):
    before = adapter.use().snapshot()
    adapter.run().succeeded()
    adapter.state_file.unlink()
    adapter.converge(state="absent")
    assert adapter.snapshot() == before


def test_links_into_dotfiles_stay_links(adapter):
    for path in adapter.use().theirs:
        target = write(adapter.home.path / "dotfiles" / path.name, path.read_bytes())
        path.unlink()
        path.symlink_to(target)
    adapter.round_trip()


def test_a_read_only_file_is_refused_with_what_to_add_by_hand(adapter):
    for path in adapter.theirs:
        write(path, "", 0o444)
    for path in reversed(adapter.theirs):
        write(path, adapter.refusal().partition("Merge in ")[2].removesuffix(" yourself, and run again."), 0o444)
    adapter.converge()
    assert adapter.is_hooked_up


def test_somebody_elses_command_is_never_hooked_up(adapter):
    write(adapter.home.path / ".local/bin/dkg-fleet", "#!/bin/sh\n", 0o755)
    assert "This agent runs through it" in adapter.refusal()


@pytest.mark.parametrize("folder", ["elsewhere/claude", ".claude"])
def test_claude_config_dir_takes_the_servers_file_along(claude, folder):
    moved = claude.home.path / folder
    claude.converge(environment={"CLAUDE_CONFIG_DIR": str(moved)})
    assert ("dkg-fleet" in read_json(moved / ".claude.json")["mcpServers"], claude.servers_file.exists()) == (
        True,
        False,
    )
    claude.converge(state="absent", agent_dir=str(moved))
    assert claude.home.snapshot() == {}


def test_a_config_json_of_early_releases_goes_first_as_it_does_for_claude_code(claude):
    legacy = write(claude.folder / ".config.json", {})
    claude.run().succeeded()
    assert (list(read_json(legacy)["mcpServers"]), claude.servers_file.exists()) == (["dkg-fleet"], False)


def test_the_command_stays_until_the_last_agent_goes(claude, codex, home):
    for run in (claude.run, codex.run, lambda: prime.run(home)):
        run().succeeded()
    prime.run(home, state="absent").succeeded()
    claude.converge(state="absent")
    assert (codex.run()["steps"], codex.is_hooked_up) == ([], True)
    codex.converge(state="absent")
    assert home.snapshot() == {}
