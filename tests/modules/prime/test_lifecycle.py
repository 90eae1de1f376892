"""The three states, the config, and the record on the node."""

import pytest

from tests.support.fleet import edit_json, validate
from tests.support.homes import TOKEN, read_json, write
from tests.support.prime import (
    backups,
    converge,
    extensions,
    refusal,
    run,
    write_descriptor,
)

pytestmark = pytest.mark.usefixtures("loaders_only")


def is_registered(node):
    return node.integration("prime-agent")["enabled"]


def test_install_disconnect_reconnect_and_remove(home, node):
    original = write(home.settings, '{"extensions": ["a.ts"]}').read_bytes()
    result = converge(home)
    assert (result["status"], result.warnings, is_registered(node)) == ("configured", "", True)
    assert [(str(path), path.read_bytes()) for path in backups(home)] == [(result["backup_path"], original)]
    first = read_json(home.state_file)

    result = converge(home, state="disconnected")
    assert (result["status"], result["restore"], is_registered(node)) == ("disconnected", "surgical", False)
    assert (home.settings.read_bytes(), home.entry.exists()) == (original, True)

    converge(home)
    assert (extensions(home), is_registered(node)) == (["a.ts", str(home.entry)], True)
    assert read_json(home.state_file) == first

    assert converge(home, state="absent")["status"] == "absent"
    assert (home.settings.read_bytes(), is_registered(node)) == (original, False)
    assert sorted(home.agent_dir.iterdir()) == [home.settings, *backups(home)]


def test_what_we_write_fits_its_schema(installed):
    validate(read_json(installed.config), "prime-config")
    validate(read_json(installed.state_file), "prime-state")
    validate(read_json(installed.state_dir / "installed.json"), "receipt")
    validate(read_json(installed.agent_dir / "skills/dkg/.dkg-fleet.json"), "owned-files")


@pytest.mark.parametrize("state", ["absent", "disconnected"])
def test_removal_from_a_clean_home_makes_nothing(home, state):
    result = converge(home, state=state)
    assert (result["changed"], result["status"], result.warnings, home.snapshot()) == (False, "absent", "", {})


def test_a_converged_run_only_reads_from_the_node(installed, node):
    node.requests.clear()
    run(installed).succeeded()
    assert {request.method for request in node.requests} == {"GET"}


def test_a_node_that_is_down_degrades_and_the_next_run_completes(home, node):
    node.stop(clean=False)
    result = converge(home)
    assert result["status"] == "degraded"
    assert "not reachable" in result.warnings
    node.start()
    assert (converge(home)["status"], is_registered(node)) == ("configured", True)


def test_a_removal_that_missed_the_node_is_completed_later(installed, node):
    node.stop()
    assert "The node was not told" in converge(installed, state="absent").warnings
    node.start()
    converge(installed, state="absent")
    assert not is_registered(node)


@pytest.mark.parametrize("fault", [{"status": 500}, {"status": 200, "body": {}}, {"drop": True}])
def test_a_node_that_misbehaves_degrades(home, node, fault):
    node.inject("*/connect", **fault)
    assert run(home).succeeded()["status"] == "degraded"


def test_with_no_token_none_is_invented(home):
    result = converge(home)
    assert result["status"] == "degraded"
    assert "no token" in result.warnings
    assert "bridge_token" not in read_json(home.config)


def test_registration_can_be_left_out(home, node):
    assert converge(home, register_with_node=False)["status"] == "configured"
    assert not [request for request in node.requests if "local-agent-integrations" in request.path]


def test_unset_names_keep_their_value_and_unset_guards_close(home, node):
    opened = {"allow_direct_publish": True, "import_roots": ["~/notes"]}
    converge(home, config={"context_graph": "team", "memory_mode": "tools-only", **opened})
    assert read_json(home.config)["import_roots"] == [str(home.path / "notes")]
    edit_json(home.config, note="by hand")
    converge(home)
    kept = {"context_graph": "team", "memory_mode": "tools-only", "note": "by hand"}
    assert read_json(home.config).items() >= {**kept, "allow_direct_publish": False}.items()
    assert read_json(home.config)["import_roots"] == []


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("daemon_url", "localhost:9200"),
        ("memory_mode", "all"),
        ("import_roots", "src"),
        ("allow_direct_publish", 2),
    ],
)
def test_a_wrong_value_is_named_with_its_variable(home, key, value):
    assert f"prime_adapter_{key}" in refusal(home, config={key: value})


def test_another_adapter_is_replaced_unless_settings_are_preserved(home):
    other = "/opt/dkg/packages/adapter-prime-agent/extension/dist/extension.js"
    write(home.settings, {"extensions": [other, "a.ts"]})
    assert other in refusal(home, preserve_settings=True)
    converge(home)
    assert extensions(home) == ["a.ts", str(home.entry)]


@pytest.mark.parametrize("state", ["present", "absent"])
def test_a_foreign_config_is_left_alone(home, state):
    write(home.config, {"managedBy": "something else", "bridge_token": TOKEN})
    assert "is not ours" in refusal(home, state=state)


@pytest.mark.parametrize("state", ["present", "disconnected", "absent"])
def test_a_newer_format_is_refused(installed, state):
    edit_json(installed.state_file, formatVersion=2)
    assert "Upgrade the collection" in refusal(installed, state=state)


@pytest.mark.parametrize("damage", [None, "", "{", "[]", '{"priorSettings": 7, "extensionPath": []}'])
def test_a_lost_state_file_does_not_stop_removal(installed, damage):
    installed.state_file.unlink()
    if damage is not None:
        write(installed.state_file, damage)
    converge(installed, state="absent")
    assert (extensions(installed), installed.state_dir.exists()) == (["a.ts"], False)


def test_an_upgrade_names_the_sessions_to_reload(installed, session):
    session("current")
    older = installed.make_older_release()
    write_descriptor(installed, "old", bridgeUrl=session("old").url, release=older.name)
    result = converge(installed)
    assert installed.release != older
    assert result["reload_needed"] == ["old"]
    assert "/reload" in result.warnings


def test_a_skill_of_the_developers_with_our_name_is_left_alone(home, node):
    theirs = write(home.agent_dir / "skills/dkg/SKILL.md", "Mine")
    assert converge(home)["status"] == "degraded"
    converge(home, state="absent")
    assert theirs.read_text() == "Mine"
