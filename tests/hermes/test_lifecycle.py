"""Our own files, the node's record, and the homes that they go into."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.hermes.support import (
    MEM0,
    UPSTREAM,
    Profile,
    assert_valid,
    converge,
    refusal,
    round_trip,
    run,
    set_up_by_upstream,
)
from tests.support.homes import Home, read_json, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loaders_only")]

RECORDINGS = read_json(UPSTREAM / "registration.json")
NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs a second account")


@pytest.mark.parametrize("umask", [0o000, 0o277])
def test_an_empty_home_is_set_up_privately_and_left_empty(home, profile, node, umask):
    round_trip(home, profile, umask=umask)
    assert converge(home, umask=umask)["status"] == "configured"
    assert {path.stat().st_mode & 0o077 for path in profile.path.rglob("*")} == {0}
    assert profile.skill.read_text().startswith("---\nname: dkg-node\n")
    assert_valid(profile.config, "hermes-config")
    assert_valid(profile.state_dir / "installed.json", "receipt")
    assert read_json(profile.config) == {
        "managedBy": "dkg.fleet",
        "daemon_url": node.url,
        "dkg_home": str(home.dkg_home),
        "bridge": {"protocol": "hermes-openai", "gatewayUrl": "http://127.0.0.1:8642"},
        "context_graph": "agent-context",
        "memory_assertion": "memory",
        "memory_mode": "provider",
        "use_node": True,
        "session_digest": True,
        "store_work": True,
        "import_history": False,
        "publish_tool": "direct",
        "allow_direct_publish": False,
        "allow_context_graph_admin_tools": False,
        "allow_sharing": False,
        "allow_messaging": False,
        "recall_from": "project",
        "import_roots": [],
        "store_turns": True,
        "exclude_paths": [],
        "retention_days": None,
        "team_graphs": [],
        "chat_owners": [],
    }


@pytest.mark.parametrize("state", ["absent", "disconnected"])
def test_removal_from_a_machine_that_never_had_it_changes_nothing(home, profile, state):
    assert converge(home, state=state)["status"] == "absent"
    assert home.snapshot() == {}
    write(profile.settings, "memory: {provider: dkg}\n")
    write(profile.plugin / "__init__.py", "# somebody else's\n")
    write(profile.config, {"daemon_url": "x"})
    assert not converge(home, state=state)["changed"]


@pytest.mark.parametrize(
    ("recording", "arguments"),
    [
        ("connect_default_profile", {}),
        ("connect_named_profile", {"profile": "research", "config": {"gateway_url": "http://127.0.0.1:8642"}}),
        ("connect_tools_only", {"config": {"memory_mode": "tools-only"}}),
    ],
)
def test_the_node_gets_the_record_that_upstream_gives_it(home, node, recording, arguments):
    converge(home, **arguments)
    record, wanted = node.integration("hermes"), RECORDINGS[recording]["body"]
    assert all(record[part] == wanted[part] for part in ("enabled", "transport", "capabilities"))
    metadata = {key: value.replace("/home/dev", str(home.path)) for key, value in wanted["metadata"].items()}
    assert record["metadata"] == {**metadata, "managedBy": "dkg.fleet"}


def test_only_the_profile_on_record_deregisters(home, node):
    converge(home, profile="research")
    converge(home)
    assert node.integration("hermes")["metadata"]["profileName"] is None
    converge(home, profile="research", state="absent")
    assert node.integration("hermes")["enabled"]
    converge(home, state="absent")
    assert not node.integration("hermes")["enabled"]


def test_the_nodes_own_restore_does_not_undo_later_edits(home, profile, node):
    write(profile.settings, MEM0)
    converge(home)
    write(profile.settings, profile.settings.read_text() + "later: 1\n")
    converge(home, state="absent")
    assert (profile.settings.read_text(), len(profile.backups)) == (MEM0 + "later: 1\n", 1)


def test_the_disconnect_button_is_mended_by_a_rerun(home, profile, node):
    write(profile.settings, MEM0)
    converge(home)
    first = profile.state["priorMemoryProvider"]
    node.call("PUT", "/api/local-agent-integrations/hermes", {"enabled": False})
    assert profile.provider == "mem0"
    assert converge(home)["status"] == "configured"
    assert (profile.provider, profile.state["priorMemoryProvider"]) == ("dkg", first)
    assert [str(path) for path in profile.backups] == [first["configBackupPath"]]


def test_a_node_that_is_down_is_a_warning_and_a_later_run_finishes(home, profile, node):
    node.stop()
    assert converge(home)["status"] == "degraded"
    assert profile.state["daemonUrlGuessed"] is True
    node.start()
    assert converge(home)["status"] == "configured"
    node.stop()
    assert "The node was not told" in converge(home, state="absent").warnings
    node.start()
    converge(home, state="absent")
    assert not node.integration("hermes")["enabled"]


@pytest.mark.parametrize("first", ["present", "disconnected", "absent"])
@pytest.mark.parametrize("name", sorted(path.name for path in UPSTREAM.iterdir() if path.is_dir()))
def test_each_of_upstreams_profiles_is_taken_over_and_removed(home, node, name, first):
    profile = set_up_by_upstream(home, name)
    where = {"hermes_home": str(profile.path)}
    env, prior, before = (
        profile.env.read_bytes(),
        profile.state.get("priorMemoryProvider"),
        profile.settings.read_text(),
    )
    if first == "disconnected":
        converge(home, state=first, **where)
        assert profile.provider != "dkg"
    if first == "present":
        assert converge(home, **where)["status"] == "configured"
        assert profile.provider == ("honcho" if name == "tools-only" else "dkg")
        assert (profile.state["managedBy"], profile.state.get("priorMemoryProvider")) == ("dkg.fleet", prior)
        assert_valid(profile.state_file, "hermes-state")
        assert not (profile.plugin / "client.py").exists()
        assert profile.skill.read_text().startswith("---")
    converge(home, state="absent", **where)
    expected = {
        "named-profile": "model:\n  provider: custom\n  default: example-model\n",
        "markers-dropped": before.replace("dkg", "honcho"),
        "tools-only": before,
    }
    assert profile.settings.read_text() == (expected.get(name) or profile.backups[0].read_text())
    assert profile.env.read_bytes() == env
    assert not any(path.exists() for path in (profile.plugin, profile.skill.parent, profile.config, profile.state_dir))
    assert (profile.path / "dkg_cache_default.json").exists() == (name == "replaced-provider")


def test_names_are_kept_guards_are_enforced_and_opening_one_is_pointed_out(home, profile, node):
    converge(home, config={"context_graph": "team", "store_turns": False, "import_roots": ["~/notes"]})
    write(profile.config, {**read_json(profile.config), "agent_name": "ada"})
    result = converge(home)
    config = read_json(profile.config)
    assert (config["context_graph"], config["agent_name"], config["import_roots"]) == ("team", "ada", [])
    assert "store_turns was closed on this host" in result.warnings


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"config": {"bridge_url": "http://192.0.2.1:9202"}}, "bridge_url must be a loopback address"),
        ({"config": {"bridge_url": "http://127.0.0.1.invalid"}}, "bridge_url must be a loopback address"),
        ({"config": {"bridge_health_url": "http://127.0.0.1:86421/health"}}, "bridge_health_url"),
        ({"config": {"bridge_health_url": "http://127.0.0.1:9/health"}}, "must belong to"),
        ({"config": {"gateway_url": "http://h.invalid/a", "bridge_health_url": "http://h.invalid/ab"}}, "must belong"),
        ({"config": {"gateway_url": "http://me:pw@127.0.0.1:1"}}, "hermes_adapter_gateway_url"),
        ({"config": {"memory_mode": "hooks"}}, "hermes_adapter_memory_mode"),
        ({"config": {"bridge_token": "x" * 20}}, "config has no key bridge_token"),
        ({"profile": "../x"}, "not a Hermes profile name"),
        ({"profile": "root"}, "not a Hermes profile name"),
        ({"hermes_home": "relative"}, "Give an absolute path"),
    ],
)
def test_bad_options_are_refused(home, arguments, cause):
    assert cause in refusal(home, **arguments)


def test_a_bridge_of_ones_own_is_registered_and_needs_no_key(home, profile, node):
    url = "http://127.0.0.1:9202"
    converge(home, config={"bridge": {"url": url, "healthUrl": f"{url}/up"}})
    assert node.integration("hermes")["transport"] == {
        "kind": "hermes-channel",
        "bridgeUrl": url,
        "healthUrl": f"{url}/up",
    }
    assert not profile.env.exists()
    assert not converge(home)["changed"]


def test_what_is_somebody_elses_is_left_alone(home, profile, node):
    write(profile.config, {"daemon_url": "http://127.0.0.1:1"})
    assert "is not ours" in refusal(home)
    profile.config.unlink()
    write(profile.plugin / "__init__.py", "# mine\n")
    assert "holds something else, which is not ours" in refusal(home)
    shutil.rmtree(profile.plugin)

    write(profile.skill, "# mine\n")
    assert converge(home)["status"] == "degraded"
    write(profile.config, {"managedBy": "another tool"})
    assert "was left alone" in converge(home, state="absent").warnings
    assert (profile.skill.read_text(), profile.config.exists(), profile.plugin.exists()) == ("# mine\n", True, False)


def test_removal_keeps_the_developers_things_and_takes_pythons_caches(home, profile, node):
    converge(home)
    kept = [write(profile.path / name, "{}") for name in ("sessions/a.json", "logs/agent.log", "dkg-unsent/1.json")]
    write(profile.plugin / "__pycache__" / "cli.pyc", "")
    kept.append(profile.unsent / ".gitignore")
    assert "1 unsent write(s) of an earlier release are kept" in converge(home, state="absent").warnings
    assert sorted(path for path in profile.path.rglob("*") if path.is_file()) == sorted(kept)


def test_an_upgrade_switches_the_release_and_a_newer_format_is_refused(home, profile, node):
    converge(home)
    older = home.make_older_release()
    converge(home)
    assert sorted(older.parent.iterdir()) == sorted([older, home.release])
    write(profile.state_file, {**profile.state, "formatVersion": 2})
    assert all("Upgrade the collection" in refusal(home, state=state) for state in ("present", "absent"))


def test_a_lost_marker_is_repaired(home, profile, node):
    converge(home)
    before = home.snapshot()
    for path in (profile.plugin / ".dkg-adapter-hermes-owner.json", profile.skill.with_name(".dkg-fleet.json")):
        path.unlink()
    assert converge(home)["status"] == "configured"
    assert home.snapshot().keys() == before.keys()


def test_profiles_are_found_as_hermes_finds_them(home):
    def folder(**arguments):
        return run(home, check=True, **arguments)["hermes_home"].removeprefix(f"{home.path}/")

    elsewhere = {"HERMES_HOME": f"{home.path}/h/profiles/a"}
    assert folder(profile="b") == ".hermes/profiles/b"
    assert folder(environment=elsewhere) == "h/profiles/a"
    assert folder(environment=elsewhere, profile="b") == "h/profiles/b"
    assert folder(environment=elsewhere, profile="default") == "h"
    assert folder(environment=elsewhere, hermes_home="~/x") == "x"


def test_an_active_profile_is_pointed_out_and_not_followed(home, profile):
    write(profile.path / "active_profile", "work\n")
    assert "uses the profile work" in converge(home).warnings
    assert profile.provider == "dkg"


def test_a_linked_config_stays_a_link_and_its_folder_gets_nothing(tmp_path):
    home = Home(tmp_path / "Zo\xeb's [home] *")
    profile = Profile.of(home)
    target = write(home.path / "dotfiles" / "hermes.yaml", MEM0)
    profile.path.mkdir()
    profile.settings.symlink_to("../dotfiles/hermes.yaml")
    assert b"dkg" in round_trip(home, profile)[0]
    assert list(target.parent.iterdir()) == [target]


def test_a_link_into_a_read_only_folder_is_refused_until_it_selects_us(home, profile, node):
    target = write(home.path / "store" / "config.yaml", MEM0, 0o444)
    profile.path.mkdir()
    profile.settings.symlink_to(target)
    assert "Set memory.provider to dkg yourself" in refusal(home)
    target.unlink()
    assert "does not exist" in refusal(home)
    write(target, MEM0.replace("mem0", "dkg"), 0o444)
    assert converge(home)["status"] == "configured"


def test_links_in_our_own_folders_are_not_followed(home, profile, node):
    converge(home)
    outside = write(home.path / "outside" / "precious", "kept")
    shutil.rmtree(home.data / "releases")
    (home.data / "releases").symlink_to(outside.parent)
    (profile.plugin / "cli.py").unlink()
    (profile.plugin / "cli.py").symlink_to(outside)
    converge(home)
    converge(home, state="absent")
    assert [(path, path.read_text()) for path in outside.parent.iterdir()] == [(outside, "kept")]


@as_root
def test_root_refuses_somebody_elses_profile(home, profile):
    profile.path.mkdir()
    os.chown(profile.path, NOBODY, NOBODY)
    assert "become_user" in refusal(home)


@as_root
def test_the_whole_lifecycle_needs_no_root():
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, NOBODY, NOBODY)
        home = Home(Path(folder))
        for state in ("present", "disconnected", "present", "absent"):
            assert converge(home, state=state, uid=NOBODY)["changed"]
        assert home.snapshot() == {}
