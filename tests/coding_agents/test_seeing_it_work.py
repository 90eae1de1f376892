"""`dkg-fleet recalled` and `dkg-fleet stats`, and the days that they and the models are shown."""

import json
import os
import re
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from tests.coding_agents.recalling import ERROR, fail, mend, start
from tests.coding_agents.support import Host, settle
from tests.support.command import dkg_fleet
from tests.support.homes import write
from tests.support.modules import run_module
from tests.support.repositories import repository
from tests.support.tools import holds, items_in


def test_the_developer_sees_what_was_given_until_it_is_forgotten(session, home, shop):
    mend(session())
    host = session("codex")
    start(host)
    fail(host, ERROR.format(1))
    settle(home)
    shown = " ".join(dkg_fleet(home, "recalled").stdout.split())
    assert f"codex, when a command failed, in {shop}" in shown
    assert "because the same error came again" in shown
    stats = json.loads(dkg_fleet(home, "stats", "--json").stdout)
    assert stats["by_agent"]["codex"] == {"turns": 0, "recalls": 0, "digests": 1, "fixes": 1}
    assert "\u2588" in dkg_fleet(home, "stats").stdout

    dkg_fleet(home, "erase", "--all", "--yes")
    assert "No agent was given anything" in dkg_fleet(home, "recalled").stdout
    assert not holds(home.store.parent, "docker compose")


def test_recalled_names_every_turn_that_an_item_quotes(session, home):
    (host := session()).turn("Draft the Globex invoice", "Globex pays 90000 for the invoice.")
    host.turn("ok do it", "Sent.")
    assert "90000" in session().prompt("What does Globex pay for the invoice?")
    settle(home)
    (ids,) = re.findall("from the turns: (.*)", dkg_fleet(home, "recalled").stdout)
    assert "Forgot 2 turns." in dkg_fleet(home, "forget", *ids.split(), "--yes").stdout


def test_a_convention_is_no_digest_and_an_erase_takes_where_it_was_given(session, home, tmp_path, monkeypatch):
    monkeypatch.setenv("ANSIBLE_HOME", str(tmp_path / "controller"))
    convention = write(tmp_path / "commits.md", "---\npinned: true\n---\nSign each commit.")
    run_module("dkg_adapter", home, agents=["claude"], config={"use_node": False}, knowledge=[str(convention)])
    assert "Sign each commit." in start(session(cwd=repository(home.path / "merger")))
    settle(home)
    assert "merger" in dkg_fleet(home, "recalled").stdout
    assert "0 turns, 0 facts, 1 convention.\nIt has helped 0 times" in dkg_fleet(home, "stats").stdout
    assert dkg_fleet(home, "erase", "--all", "--yes").returncode == 0
    assert not holds(home.store.parent, "merger")


def test_what_an_agent_was_given_expires_with_its_own_turns(session, home, shop):
    dkg_fleet(home, "add", "The merger closes in spring.", cwd=shop)
    for name in ("claude", "codex"):
        assert session(name).prompt("When does the merger close?")
    settle(home)
    session().configure(retention_days=1)
    with closing(sqlite3.connect(home.store)) as database, database:
        database.execute("UPDATE recollections SET moment = moment - 5 * 86400")
    run_module("dkg_memory_archive", home, state="erased", what="expired").succeeded()
    assert [one["agent"] for one in json.loads(dkg_fleet(home, "recalled", "--json").stdout)["blocks"]] == ["codex"]


def test_charts_and_items_fit_the_terminal_and_its_encoding(session, home):
    project = repository(home.path / ("long-name-" * 9))
    session(cwd=project).turn("Explain the invoice worker", f"The invoice worker is \u53f0\u5e33. {'It waits. ' * 20}")
    start(session(cwd=project))
    settle(home)
    assert "It has helped 1 time: 0 recalls, 1 digest, 0 fixes." in dkg_fleet(home, "stats").stdout
    assert max(map(len, dkg_fleet(home, "stats", COLUMNS="60").stdout.splitlines())) <= 60
    shown = dkg_fleet(home, "recalled", f"--limit={10**30}", COLUMNS="70").stdout
    assert max(map(len, shown.splitlines())) <= 70
    (main,) = home.path.glob(".local/share/dkg-fleet/releases/*/main.py")
    for verb in ("stats", "recalled", "list"):
        latin = home.environ(PYTHONIOENCODING="latin-1")
        assert b"?" in subprocess.run(["python", main, verb], env=latin, capture_output=True, check=True).stdout


def test_a_day_is_the_machines_own(session, home, shop):
    host, last_night = session(), time.time() // 86400 * 86400 - 3600
    host.rows.clock = lambda: last_night
    host.rows.turn("Explain the invoice worker")
    dkg_fleet(home, "import", "--history", "--yes")
    for zone, hours in (("UTC", 0), ("NZST-12", 12)):
        day = time.strftime("%Y-%m-%d", time.gmtime(last_night + hours * 3600))
        assert items_in(start(Host(home, "claude", shop, TZ=zone)))[0]["date"] == day
        assert day in dkg_fleet(home, "list", TZ=zone).stdout


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="only Linux has a file that is always full")
def test_output_that_cannot_be_written_gets_one_line_and_no_traceback(session, home):
    with open("/dev/full", "w") as full:
        command, options = [home.path / ".local/bin/dkg-fleet", "stats"], {"stdout": full, "stderr": subprocess.PIPE}
        done = subprocess.run(command, env=home.environ(), text=True, check=False, **options)
    assert (done.returncode, done.stderr) == (1, "[Errno 28] No space left on device\n")
