"""Files that carry our edits where no state accounts for them."""

import shutil

import pytest

from tests.hermes.support import MEM0, Profile, assert_valid, converge, health, run
from tests.homes.moves import cloned
from tests.support.homes import write

pytestmark = pytest.mark.usefixtures("loaders_only")

ENV = "OPENAI_API_KEY=made-up\n"


@pytest.fixture
def installed(home, profile):
    write(profile.settings, MEM0)
    write(profile.env, ENV, 0o600)
    run(home).succeeded()


def contents(profile):
    return profile.settings.read_text(), profile.env.read_text()


@pytest.mark.parametrize("order", [("default", "w"), ("w", "default")], ids="-".join)
@pytest.mark.parametrize("is_set_up", [True, False])
def test_a_clone_gets_its_own_key_and_ends_as_its_original_began(home, profile, installed, order, is_set_up):
    clone = cloned(home, "w")
    assert health(home, profile="w")["status"] == "drifted"
    if is_set_up:
        assert converge(home, profile="w")["provider_swap"]["previous_provider"] == "mem0"
        assert clone.variables["API_SERVER_KEY"] != profile.variables["API_SERVER_KEY"]
        assert_valid(clone.state_file, "hermes-state")
        assert not run(home)["changed"]
    for name in order:
        converge(home, state="absent", profile=name)
    assert contents(clone) == contents(profile) == (MEM0, ENV)
    assert health(home, profile="w")["status"] == "absent"


def test_a_clone_of_the_whole_folder_gets_its_own_key(home, profile, installed, tmp_path):
    clone = Profile.of(home, "w")
    shutil.copytree(shutil.copytree(profile.path, tmp_path / "all"), clone.path)
    converge(home, profile="w")
    assert clone.variables["API_SERVER_KEY"] != profile.variables["API_SERVER_KEY"]
    converge(home, profile="w", state="absent")
    assert contents(clone) == (MEM0, ENV)
    assert sorted(path.name for path in clone.path.iterdir() if ".bak." not in path.name) == [".env", "config.yaml"]


def test_a_clone_keeps_the_developers_own_key(home, profile):
    write(profile.settings, MEM0)
    theirs = write(profile.env, f"API_SERVER_KEY={'k' * 32}\nAPI_SERVER_ENABLED=true\n").read_text()
    run(home).succeeded()
    clone = cloned(home, "w")
    run(home, profile="w").succeeded()
    assert clone.variables["API_SERVER_KEY"] == "k" * 32
    run(home, profile="w", state="absent").succeeded()
    assert contents(clone) == (MEM0, theirs)


@pytest.mark.parametrize("runs", [["absent"], ["disconnected"], ["present", "absent"]], ids="-".join)
@pytest.mark.parametrize("mode", ["primary", "tools-only"])
def test_files_from_a_backup_are_drift_and_removal_cleans_up(home, profile, closed_url, runs, mode):
    write(profile.settings, MEM0)
    write(profile.env, ENV, 0o600)
    config = {"memory_mode": mode, "gateway_url": closed_url}
    run(home, config=config).succeeded()
    saved = contents(profile)
    run(home, state="absent").succeeded()
    write(profile.settings, saved[0])
    write(profile.env, saved[1])
    assert health(home)["status"] == "drifted"
    for state in runs:
        converge(home, state=state, config=config)
    assert (contents(profile), health(home)["status"]) == ((MEM0, ENV), "absent")


def test_a_selection_that_came_back_after_a_disconnect_is_drift(home, profile, closed_url):
    run(home, config={"gateway_url": closed_url}).succeeded()
    stale = profile.settings.read_bytes()
    run(home, state="disconnected").succeeded()
    assert health(home)["status"] == "disconnected"
    write(profile.settings, stale)
    assert health(home)["status"] == "drifted"
