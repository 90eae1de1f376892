"""The developer changes their mind between two runs. Their latest choice is named, and comes back."""

import pytest

from tests.hermes import support as hermes
from tests.hermes.support import MEM0, assert_valid
from tests.support import prime
from tests.support.homes import write

pytestmark = pytest.mark.usefixtures("loaders_only")

HONCHO = MEM0.replace("'mem0'", "honcho")
CHECKOUT = "/src/dkg/packages/adapter-prime-agent/extension/dist/extension.js"


@pytest.fixture
def changed_mind(home, profile):
    write(profile.settings, MEM0)
    hermes.run(home).succeeded()
    write(profile.settings, HONCHO)


def test_the_second_run_says_what_it_replaced_and_the_first_snapshot_stays(home, profile, changed_mind):
    snapshot, (first,) = profile.state["priorMemoryProvider"], profile.backups
    result = hermes.converge(home)
    assert result["displaced"] == [{"file": str(profile.settings), "key": "memory.provider", "value": "honcho"}]
    assert "replaces honcho" in result.warnings
    assert result["provider_swap"] == {"previous_provider": "honcho", "backup_path": str(profile.backups[1])}
    assert (profile.state["priorMemoryProvider"], result["backup_path"]) == (snapshot, str(first))
    assert [path.read_text() for path in profile.backups] == [MEM0, HONCHO]
    assert_valid(profile.state_file, "hermes-state")

    write(profile.settings, HONCHO)
    hermes.run(home).succeeded()
    assert len(profile.backups) == 2
    assert hermes.run(home)["displaced"] == []
    hermes.converge(home, state="absent")
    assert profile.settings.read_text() == HONCHO


@pytest.mark.parametrize("mishap", ["lost state", "broken file"])
def test_the_latest_choice_outlives_a_mishap(home, profile, changed_mind, mishap):
    hermes.run(home).succeeded()
    profile.state_file.unlink() if mishap == "lost state" else write(profile.settings, "memory: {provider: dkg")
    hermes.run(home, state="absent").succeeded()
    assert profile.settings.read_text() == HONCHO


def test_memory_that_was_switched_off_is_a_choice_too(home, profile, changed_mind):
    off = write(profile.settings, MEM0.replace("'mem0'", "''")).read_text()
    assert hermes.run(home)["provider_swap"] is None
    hermes.run(home, state="absent").succeeded()
    assert profile.settings.read_text() == off


def test_a_disconnect_does_not_take_memory_that_is_off_for_its_own_doing(home, profile):
    write(profile.settings, MEM0)
    hermes.run(home).succeeded()
    profile.rewrite_as_hermes_does(memory={"provider": ""})
    hermes.run(home, config={"memory_mode": "tools-only"}).succeeded()
    for state in ("disconnected", "absent"):
        hermes.run(home, state=state).succeeded()
    assert profile.provider == ""


def test_a_value_in_env_is_named_and_comes_back(home, profile):
    hermes.run(home).succeeded()
    write(profile.env, profile.env.read_text().replace("=true", "=no # not today"))
    assert hermes.run(home)["displaced"] == [{"file": str(profile.env), "key": "API_SERVER_ENABLED", "value": "no"}]
    hermes.run(home, state="absent").succeeded()
    assert profile.env.read_text() == "API_SERVER_ENABLED=no # not today\n"


def test_an_extension_in_a_folder_named_like_the_adapter_is_kept(home):
    logger = "/src/adapter-prime-agent/my-logger.ts"
    write(home.settings, {"extensions": [logger]})
    assert not prime.run(home, state="absent")["changed"]
    assert logger.encode() in prime.round_trip(home, preserve_settings=True)


@pytest.mark.parametrize("state", ["absent", "disconnected"])
def test_the_developers_own_adapter_is_named_and_comes_back_in_its_place(home, state):
    original = write(home.settings, f'{{"extensions":["{CHECKOUT}",  "a.ts"]}}').read_text()
    result = prime.converge(home)
    assert result["displaced"] == [{"file": str(home.settings), "key": "extensions", "value": CHECKOUT}]
    assert CHECKOUT in result.warnings
    assert_valid(home.undo, "undo")
    prime.converge(home, state=state)
    assert home.settings.read_text() == original


def test_one_that_is_added_later_comes_back_even_after_the_nodes_button(home, node):
    prime.run(home).succeeded()
    write(home.settings, {"extensions": [str(home.entry), "a.ts", CHECKOUT]})
    prime.run(home).succeeded()
    node.press_connect()
    prime.converge(home, state="absent")
    assert prime.extensions(home) == ["a.ts", CHECKOUT]
