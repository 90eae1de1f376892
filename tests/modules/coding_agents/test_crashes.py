"""A run is killed before each of its changes in turn, or races the agent."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.agents import wait_for
from tests.support.coding_adapters import Adapter
from tests.support.crashes import age, killed_runs, litter
from tests.support.homes import read_json, write
from tests.support.modules import run_module

pytestmark = pytest.mark.usefixtures("loaders_only")


@pytest.mark.slow
@pytest.mark.parametrize("state", ["present", "absent"])
def test_every_kill_leaves_a_state_that_the_next_run_finishes_from(adapter, home, state):
    """Another agent keeps the command in place: tests/modules/account kills a run before each of those steps."""
    Adapter("claude" if adapter.name == "codex" else "codex", home).run().succeeded()
    before, originals = adapter.use().snapshot(), [path.read_bytes() for path in adapter.theirs]
    if state == "absent":
        adapter.run().succeeded()

    for number in killed_runs(f"{adapter.name}_adapter", home, state=state):
        if [path.read_bytes() for path in adapter.theirs] != originals:
            assert (adapter.hooks["Stop"] != [], "db" in adapter.servers, adapter.config.exists()) == (True,) * 3
        for lock in home.path.glob("*.lock"):
            age(lock, 2)
        if number % 2:
            adapter.run().succeeded()
            assert (adapter.is_hooked_up, litter(home)) == (True, [])
        adapter.run(state="absent").succeeded()
        assert adapter.snapshot() == before
        assert {path.read_bytes() for path in adapter.folder.glob("*.bak.*")} <= set(originals)


@pytest.mark.parametrize("state", ["present", "absent"])
def test_what_claude_code_saves_while_it_holds_its_lock_survives(claude, home, state):
    claude.use().run(state="present" if state == "absent" else "absent").succeeded()
    lock = home.path / ".claude.json.lock"
    lock.mkdir()
    with ThreadPoolExecutor() as pool:
        ours = pool.submit(claude.run, state=state)
        wait_for(lambda: os.utime(lock) or list(home.path.glob(".*.tmp")), "our edit to be ready")
        write(claude.servers_file, {**read_json(claude.servers_file), "key": "refreshed"})
        lock.rmdir()
        ours.result().succeeded()
    assert (read_json(claude.servers_file)["key"], claude.is_hooked_up) == ("refreshed", state == "present")
    assert litter(home) == []


def test_runs_for_both_agents_at_the_same_time_install_each_once(claude, codex, home):
    claude.run(check=True)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda name: run_module(f"{name}_adapter", home).succeeded(), ["claude", "codex"] * 2))
    assert (sum(result["changed"] for result in results), claude.is_hooked_up, codex.is_hooked_up) == (2, True, True)
