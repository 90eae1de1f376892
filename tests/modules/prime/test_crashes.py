"""A run is killed before each of its changes in turn, and the next run finishes from there."""

import copy
from pathlib import Path

import pytest

from tests.support.crashes import age, copy_of, keep_the_release_installed, killed_runs, litter, put_back
from tests.support.homes import read_json, write
from tests.support.prime import backups, extensions, health, run

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loaders_only")]

ORIGINAL = b'{\r\n\t"extensions": ["a.ts"], "n": 1e3\r\n}'

JOURNEYS = {"install": "present", "upgrade": "present", "disconnect": "disconnected", "removal": "absent"}


def assert_the_agent_can_start(home):
    assert extensions(home) in (["a.ts"], ["a.ts", str(home.entry)])
    if str(home.entry) in extensions(home):
        assert (home.entry.exists(), (home.release / "prime/index.ts").exists()) == (True, True)
        assert read_json(home.config)["bridge_token"]


@pytest.mark.parametrize("then", ["present", "absent"])
@pytest.mark.parametrize("journey", JOURNEYS)
def test_every_kill_leaves_a_state_that_the_next_run_finishes_from(home, node, journey, then):
    write(home.settings, ORIGINAL, 0o640)
    keep_the_release_installed(home)
    clean = copy_of(home, "clean")
    run(home, register_with_node=journey != "install").succeeded()
    if journey == "install":
        put_back(clean, home)
    elif journey == "upgrade":
        home.make_older_release()
    records = copy.deepcopy(node.integrations)

    def reset():
        node.integrations = copy.deepcopy(records)

    for _ in killed_runs("prime_adapter", home, reset=reset, state=JOURNEYS[journey]):
        assert_the_agent_can_start(home)
        first = read_json(home.state_file)["priorSettings"] if home.state_file.exists() else None
        for lock in home.agent_dir.glob("*.lock"):
            age(lock, 2)

        run(home, state=then).succeeded()

        assert [path for path in litter(home) if then == "present" or not path.startswith(".codex")] == []
        assert all(path.read_bytes() == ORIGINAL for path in backups(home))
        if then == "present":
            prior = read_json(home.state_file)["priorSettings"]
            assert first in (None, prior)
            assert Path(prior["settingsBackupPath"]).exists()
            assert health(home)["status"] == "idle"
            run(home, state="absent").succeeded()
        assert (home.settings.read_bytes(), home.settings.stat().st_mode & 0o777) == (ORIGINAL, 0o640)
        assert not home.state_dir.exists()
        assert not (home.agent_dir / "skills/dkg").exists()
        assert not node.integration("prime-agent")["enabled"]
