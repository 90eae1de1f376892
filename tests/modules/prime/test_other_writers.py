"""The agent and a second run, writing while we do."""

import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.agents import wait_for
from tests.support.crashes import age, litter
from tests.support.homes import ROOT, read_json, write
from tests.support.prime import backups, converge, extensions, run

pytestmark = pytest.mark.usefixtures("loaders_only")

# Saves as the agent does: under the real library's lock, after reading again, and in place.
AGENT = """
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import lockfile from "proper-lockfile";

const path = process.argv[1];
const retries = { retries: 5000, minTimeout: 1, maxTimeout: 1 };
let saves = 0, isOpen = true;
process.stdin.on("end", () => { isOpen = false; }).resume();
while (isOpen) {
  const release = await lockfile.lock(path, { realpath: false, retries });
  const settings = JSON.parse(readFileSync(path, "utf8"));
  await setTimeout(2);
  writeFileSync(path, JSON.stringify({ ...settings, saves: settings.saves + 1 }, null, 2));
  saves += 1;
  await release();
  await setTimeout(3);
}
console.log(saves);
"""


@pytest.fixture
def lock(home):
    write(home.settings, {"saves": 0, "extensions": []})
    return home.agent_dir / "settings.json.lock"


def test_racing_the_real_lock_library_loses_no_update(home, lock):
    command = ["node", "--input-type=module", "--eval", AGENT, home.settings]
    with subprocess.Popen(
        command, cwd=ROOT, env=home.environ(), stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as agent:
        wait_for(lock.exists, "the agent's first save")
        for state in ["present", "disconnected"] * 10 + ["present"]:
            assert run(home, state=state).succeeded()["changed"]
            assert not run(home, state=state, check=True).succeeded()["changed"]
        saves = int(agent.communicate()[0])
    assert read_json(home.settings) == {"saves": saves, "extensions": [str(home.entry)]}


def test_a_save_made_while_we_wait_for_the_lock_survives(home, lock):
    lock.mkdir()
    with ThreadPoolExecutor() as pool:
        ours = pool.submit(run, home)
        wait_for(lambda: home.entry.exists() and list(home.agent_dir.glob(".*.tmp")), "our edit to be ready")
        write(home.settings, {"saves": 1, "extensions": ["b.ts"]})
        lock.rmdir()
        ours.result().succeeded()
    assert read_json(home.settings) == {"saves": 1, "extensions": ["b.ts", str(home.entry)]}


def test_runs_at_the_same_time_install_once(home, node):
    write(home.settings, "{}")
    run(home, check=True)
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda _: run(home).succeeded(), range(6)))
    assert sum(result["changed"] for result in results) == 1
    assert (extensions(home), len(backups(home)), litter(home)) == ([str(home.entry)], 1, [])


def test_a_stale_lock_is_cleared(home, lock):
    lock.mkdir()
    age(lock, 11)
    converge(home)
    assert not lock.exists()


@pytest.mark.slow
def test_a_lock_that_stays_held_is_a_clear_error(home, lock):
    lock.mkdir()
    before, done = home.settings.read_bytes(), threading.Event()

    def keep_it_fresh():
        while not done.wait(1):
            os.utime(lock)

    threading.Thread(target=keep_it_fresh, daemon=True).start()
    result = run(home)
    done.set()
    assert f"The lock {lock} stayed held" in result["msg"]
    assert (home.settings.read_bytes(), lock.exists()) == (before, True)
