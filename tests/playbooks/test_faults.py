"""Real SIGKILL and real ENOSPC, which strace deals to the module in the middle of a playbook."""

import shutil

import pytest

from tests.support.crashes import litter
from tests.support.homes import read_json, write
from tests.support.playbooks import TARGET_PYTHON
from tests.support.prime import run

STRACE = shutil.which("strace")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not STRACE, reason="needs strace")]

ORIGINAL = b'{"extensions": ["a.ts"], "n": 1e3}'


def add_hosts(fleet, calls, fault, numbers):
    for number in numbers:
        python = (
            f"{STRACE} -f -qq -o /dev/null -e trace={calls} -e inject={calls}:{fault}:when={number} {TARGET_PYTHON}"
        )
        write(fleet.add(f"at-{number}", python=python).settings, ORIGINAL)


def assert_each_recovers(fleet):
    for number, home in enumerate(fleet.homes.values()):
        assert read_json(home.settings)["extensions"] in (["a.ts"], ["a.ts", str(home.entry)])
        if number % 2:
            assert run(home)["status"] == "configured"
        run(home, state="absent").succeeded()
        assert (home.settings.read_bytes(), litter(home), home.state_dir.exists()) == (ORIGINAL, [], False)


def renames_of_an_install(home):
    """One for each file that it writes. The last is the settings', under the agent's lock."""
    write(home.settings, ORIGINAL)
    run(home).succeeded()
    return sum(path.is_file() for path in home.path.rglob("*"))


def test_sigkill_at_a_rename(fleet, home):
    last = renames_of_an_install(home)
    add_hosts(fleet, "/^rename", "signal=KILL", [1, 2, 3, last // 2, last - 1, last])
    assert fleet.playbook("dkg.fleet.prime").output.count("failed=1") == 6
    assert "settings.json.lock" in str(litter(fleet.homes[f"at-{last}"]))
    assert_each_recovers(fleet)


def test_a_full_disk_is_a_clear_error(fleet):
    add_hosts(fleet, "fsync", "error=ENOSPC", [2, 4, 6, 40])
    output = fleet.playbook("dkg.fleet.prime").output
    assert output.count("failed=1") == 4
    assert "No space left on device. Every file is whole. Free some disk space" in output
    assert [litter(home) for home in fleet.homes.values()] == [[]] * 4
    assert_each_recovers(fleet)
