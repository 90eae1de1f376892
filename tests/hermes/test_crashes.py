"""A run is killed before each of its changes in turn, and the next run finishes from there."""

import copy
from pathlib import Path

import pytest

from tests.hermes.support import MEM0, run, set_up_by_upstream
from tests.support.crashes import keep_the_release_installed, killed_runs, litter
from tests.support.homes import write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loaders_only")]

ENV = b"A=secret\r\nAPI_SERVER_ENABLED=false"
MODE_B = {"mode_b": {"enabled": True, "allow_unverified_peers": True}}

# What comes first, and then the run that is killed.
JOURNEYS = {
    "install": ([], MODE_B),
    "upgrade": ([MODE_B], {}),
    "change of mode": ([{}], {"config": {"memory_mode": "tools-only"}}),
    "disconnect": ([{}], {"state": "disconnected"}),
    "reconnect": ([{}, {"state": "disconnected"}], {}),
    "removal": ([MODE_B], {"state": "absent"}),
    "removal after a disconnect": ([{}, {"state": "disconnected"}], {"state": "absent"}),
}


def kills(home, node, **arguments):
    records = copy.deepcopy(node.integrations)

    def reset():
        node.integrations = copy.deepcopy(records)

    return killed_runs("hermes_adapter", home, reset=reset, **arguments)


def assert_hermes_finds_what_it_is_told_to_load(home, profile):
    if profile.provider == "dkg" or "plugins" in profile.values:
        assert {"__init__.py", "cli.py", "loader.py"} <= {path.name for path in profile.plugin.iterdir()}
        assert (home.release / "dkg_fleet/__init__.py").exists()
        assert profile.config.exists()


@pytest.mark.parametrize("then", ["present", "absent"])
@pytest.mark.parametrize("journey", JOURNEYS)
def test_every_kill_leaves_a_state_that_the_next_run_finishes_from(home, profile, node, journey, then):
    write(profile.settings, MEM0, 0o640)
    write(profile.env, ENV, 0o644)
    keep_the_release_installed(home)
    earlier, killed = JOURNEYS[journey]
    for arguments in earlier:
        run(home, **arguments).succeeded()
    if journey == "upgrade":
        home.make_older_release()

    for _ in kills(home, node, **killed):
        assert_hermes_finds_what_it_is_told_to_load(home, profile)
        first = profile.state["priorMemoryProvider"] if profile.state_file.exists() else None
        if then == "present":
            assert run(home, config={"memory_mode": "primary"})["status"] == "configured"
            prior = profile.state["priorMemoryProvider"]
            assert first in (None, prior)
            assert (profile.provider, Path(prior["configBackupPath"]).read_text()) == ("dkg", MEM0)
            assert litter(home) == []
        run(home, state="absent").succeeded()
        left = {path.name: (path.read_bytes(), path.stat().st_mode & 0o777) for path in (profile.settings, profile.env)}
        assert left == {"config.yaml": (MEM0.encode(), 0o640), ".env": (ENV, 0o644)}
        assert set(profile.path.iterdir()) == {profile.settings, profile.env, *profile.backups}
        assert not node.integration("hermes")["enabled"]


def test_a_killed_takeover_keeps_upstreams_snapshot(home, node):
    profile = set_up_by_upstream(home, "replaced-provider")
    keep_the_release_installed(home)
    prior = profile.state["priorMemoryProvider"]
    for number in kills(home, node):
        assert profile.state["priorMemoryProvider"] == prior
        if number % 2:
            assert run(home)["status"] == "configured"
        run(home, state="absent").succeeded()
        assert profile.settings.read_bytes() == profile.backups[0].read_bytes()
        assert not any(path.exists() for path in (profile.plugin, profile.skill.parent, profile.config))
