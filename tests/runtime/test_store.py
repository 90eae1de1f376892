"""The store's file: shared, killed, full, damaged, on NFS, and from a later release."""

import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from dkg_fleet.shared.errors import DkgError
from dkg_fleet.store import database
from dkg_fleet.store.tables import Tables
from dkg_fleet.store.turns import turn_entry

from tests.support.homes import ROOT, write
from tests.support.tools import Tools, holds

pytestmark = pytest.mark.usefixtures("account")

WRITER = """import sys, pathlib
from dkg_fleet.capture.remember import remember_turn
from dkg_fleet.capture.turns import Turn
from dkg_fleet.settings import Settings
settings = Settings.load(pathlib.Path(sys.argv[1]), "prime_adapter")
for number in range(int(sys.argv[3])):
    remember_turn(settings, Turn(sys.argv[2], str(number), f"Ledger {sys.argv[2]} {number}", "Done. " * 500))
    print(number, flush=True)"""


@pytest.fixture
def dkg(home):
    tools = Tools(home.config).configure(use_node=False)
    tools.is_offline = True
    return tools


def writer(home, name, count, **options):
    command = [sys.executable, "-c", WRITER, home.config, name, str(count)]
    return subprocess.Popen(command, cwd=ROOT / "extension", stdout=subprocess.PIPE, env=home.environ(), **options)


def fill(dkg, count):
    words = random.Random(1)
    for number in range(count):
        dkg.say(
            f"Ledger {number}", " ".join(f"w{words.randrange(9999)}" for _ in range(150)), session_id=f"s{number % 7}"
        )


def count(dkg):
    return len(dkg.listed("list --limit 9999"))


def test_several_processes_make_and_fill_it_at_once_and_it_is_private(dkg, home):
    writers = [writer(home, name, 15) for name in "wxyz"]

    assert [(len(one.communicate()[0].split()), one.returncode) for one in writers] == [(15, 0)] * 4
    assert (count(dkg), home.store.stat().st_mode & 0o777, home.store.parent.stat().st_mode & 0o777) == (
        60,
        0o600,
        0o700,
    )


def test_forget_waits_for_the_checkpoint_of_another_process(dkg, home):
    dkg.say("Feed the quagga")
    # In SQLite's format, a checkpoint locks this byte.
    checkpoint = "import fcntl, sys, time; fcntl.lockf(0, fcntl.LOCK_EX, 1, 121); print(flush=True); time.sleep(1)"
    with closing(sqlite3.connect(home.store)) as opened:
        opened.execute("SELECT 1 FROM entries").fetchall()
        line = ["sh", "-c", 'exec "$0" -c "$1" <>"$2"', sys.executable, checkpoint, f"{home.store}-shm"]
        with subprocess.Popen(line, stdout=subprocess.PIPE) as other:
            other.stdout.readline()
            assert "Forgot 1 turn" in dkg.typed("forget --matching quagga --yes")
    assert not holds(home.store.parent, "quagga")


def test_a_kill_loses_no_turn_that_was_acknowledged(dkg, home):
    acknowledged = 0
    for name in "xyz":
        with writer(home, name, 9999) as process:
            acknowledged += len([process.stdout.readline() for _ in range(5)])
            process.kill()
            acknowledged += len(process.stdout.readlines())

    assert acknowledged <= count(dkg) <= acknowledged + 3
    assert "problem" not in dkg.typed("status")


def test_a_full_disk_is_named_and_leaves_the_store_whole(dkg, home, monkeypatch):
    fill(dkg, 3)
    room = home.store.stat().st_size + 30_000

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    printed, error = writer(home, "x", 9999, preexec_fn=limit, stderr=subprocess.PIPE).communicate()

    assert f"Cannot use the store {home.store}" in error.decode()
    assert count(dkg) == 3 + len(printed.split())
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: SimpleNamespace(free=0))
    assert f"The disk that holds {home.store.parent} is full" in dkg.typed("status")


def test_a_process_that_is_writing_does_not_hold_up_recall(dkg, home):
    dkg.memory("add", "The ledger runs on Postgres")
    with closing(sqlite3.connect(home.store, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert len(dkg.recall("ledger")) == 1


def test_reading_creates_nothing(dkg, account):
    assert (dkg.recall("ledger"), dkg.found("ledger"), dkg.listed(), list(account.iterdir())) == ([], [], [], [])


def zero(path, page):
    with path.open("r+b") as file:
        file.seek(page * 4096)
        file.write(bytes(4096))


def test_whichever_page_is_zeroed_the_rest_comes_back_and_nothing_that_was_forgotten(dkg, home):
    fill(dkg, 60)
    dkg.say("About the quagga", turn_id="q")
    dkg.typed("forget --matching quagga --yes")
    whole, counts = home.store.read_bytes(), []

    for page in range(1, len(whole) // 4096, 3):
        shutil.rmtree(home.store.parent)
        zero(write(home.store, whole), page)
        damaged = home.store.read_bytes()
        database.store_of(dkg.settings.account).verify()
        counts.append(count(dkg))
        assert len(dkg.found("ledger", limit=99)) == counts[-1], page
        assert [path.read_bytes() for path in home.store.parent.glob("set-aside/*.sqlite")] in ([damaged], []), page

    # Only the table's root, and the page that declares it, take more than their own rows with them.
    assert (sorted(counts)[2] >= 50, max(counts), min(counts) < 60) == (True, 60, True)
    assert not dkg.say("About the quagga", turn_id="q")


DAMAGE = {
    "the last page": lambda path: zero(path, path.stat().st_size // 4096 - 1),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-20_000]),
    "garbage": lambda path: path.write_bytes(b"garbage" * 999),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_is_set_aside_and_the_node_brings_back_the_rest(home, node, damage):
    dkg = Tools(home.config).configure(daemon_url=node.url, dkg_home=str(home.dkg_home))
    dkg.is_offline = True
    fill(dkg, 30)
    dkg.memory("add", "A ledger fact")
    dkg.sync()
    before = dkg.listed("list --limit 99")
    DAMAGE[damage](home.store)
    damaged = home.store.read_bytes()

    database.store_of(dkg.settings.account).verify()
    assert dkg.sync() == []

    assert (dkg.listed("list --limit 99"), len(node.turns)) == (before, 30)
    assert [path.read_bytes() for path in home.store.parent.glob("set-aside/*.sqlite")] == [damaged]
    assert "were set aside in" in dkg.typed("status")
    assert "may still hold it" in dkg.typed("forget --matching fact --yes")


def test_an_unknown_error_leaves_the_store_where_it_is(dkg, home):
    fill(dkg, 2)

    with pytest.raises(DkgError, match=f"Cannot use the store {home.store}: no such function"):
        database.store_of(dkg.settings.account).read(lambda tables: tables.execute("SELECT unheard_of()"))

    assert (count(dkg), list(home.store.parent.glob("set-aside"))) == (2, [])


def test_a_store_of_a_later_release_is_refused_untouched(dkg, home):
    fill(dkg, 2)
    with closing(sqlite3.connect(home.store)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = home.snapshot()

    for use in (lambda: dkg.say("Hello"), lambda: dkg.found("ledger"), lambda: dkg.memory("add", "A fact")):
        with pytest.raises(DkgError, match="from a later release"):
            use()

    assert all("from a later release" in dkg.typed(verb) for verb in ("list", "status", "erase --all --yes"))
    assert home.snapshot() == before


def test_a_later_format_is_reached_by_the_migrations_that_the_file_lacks(dkg, home, monkeypatch):
    fill(dkg, 2)
    monkeypatch.setattr(
        database.schema, "MIGRATIONS", [*database.schema.MIGRATIONS, ["DELETE FROM entries WHERE text = 'Ledger 0'"]]
    )
    before, as_in_check_mode = home.snapshot(), database.store_of(dkg.settings.account, is_read_only=True)

    assert as_in_check_mode.read(lambda tables: [one.text for one in tables.where("1")]) == ["Ledger 1"]
    assert home.snapshot() == before
    assert count(dkg) == 1


@pytest.mark.parametrize("was_moved_there", [False, True])
def test_on_nfs_it_does_without_shared_memory(dkg, home, tmp_path, monkeypatch, was_moved_there):
    fill(dkg, 2 * was_moved_there)
    mounts = write(tmp_path / "mounts", f"/dev/sda1 / ext4 rw 0 0\nfiles:/homes {home.path} nfs4 rw 0 0\n")
    monkeypatch.setattr(database, "_MOUNTS", mounts)
    database._is_on_the_network.cache_clear()

    fill(dkg, 3)
    dkg.typed("forget --matching 2 --yes")

    with closing(sqlite3.connect(home.store)) as connection:
        assert (connection.execute("PRAGMA journal_mode").fetchone(), count(dkg)) == (("delete",), 2)


def test_without_fts5_the_error_says_so(dkg, monkeypatch):
    monkeypatch.setattr(database.schema, "MIGRATIONS", [["CREATE VIRTUAL TABLE probe USING missing(terms)"]])

    with pytest.raises(DkgError, match="whose SQLite has FTS5"):
        dkg.say("Hello")


def test_forgetting_leaves_nothing_in_the_files_while_another_process_has_them_open(dkg, home):
    fill(dkg, 20)
    with closing(sqlite3.connect(home.store)) as other:
        other.execute("SELECT * FROM notes").fetchall()  # so that no writer is the last, and tidies up
        for number in range(40):
            dkg.memory("add", f"The quagga of okapi{number}")
            dkg.say(f"The quagga of okapi{number}")

        assert dkg.typed("forget --matching quagga --yes").startswith("Forgot 40 facts and 40 turns")

        assert (holds(home.path, "quagga"), holds(home.path, "okapi"), count(dkg)) == (False, False, 20)


def test_an_erase_with_the_clock_ahead_stops_no_later_turn(dkg, monkeypatch):
    fill(dkg, 1)
    now = time.time()
    with monkeypatch.context() as wrong:
        wrong.setattr(time, "time", lambda: now + 86400)
        assert "Erased 1 turn(s)" in dkg.typed("erase --all --yes")

    assert dkg.say("After the correction")
    monkeypatch.setattr(time, "time", lambda: now + 2 * 86400)
    assert dkg.say("Recorded late", asked_at=now + 3600, ended_at=now + 3600)
    assert not dkg.say("From before the erase", asked_at=now - 9, ended_at=now - 9)


def test_a_pass_merges_an_index_that_has_grown_much_and_goes_on_if_it_cannot(dkg, home, monkeypatch):
    def grow(numbers, date=""):
        for first in numbers[::50]:
            turns = [turn_entry("past", str(first + one), f"Ledger {first + one}", "Done.", date) for one in range(50)]
            database.store_of(dkg.settings.account).write(lambda tables, turns=turns: list(map(tables.put, turns)))

    def segments_after_a_pass():
        assert dkg.sync() == []
        with closing(sqlite3.connect(home.store)) as store:
            return store.execute("SELECT count(DISTINCT segid) FROM turn_terms_idx").fetchone()[0]

    grow(range(600))
    with monkeypatch.context() as full:
        full.setattr(Tables, "merge_index", Mock(side_effect=sqlite3.OperationalError("database or disk is full")))
        assert segments_after_a_pass() > 1
    assert segments_after_a_pass() == 1
    grow(range(600, 700))
    assert segments_after_a_pass() > 1

    assert "Erased 700 turn(s)" in dkg.typed("erase --all --yes")
    grow(range(700, 1300), "2100-01-01T00:00:00.000Z")
    assert segments_after_a_pass() == 1
