"""dkg_memory_archive, on an account with Prime Agent connected."""

import itertools
import json
import re
import shutil
import sqlite3
import sys
import threading
from contextlib import closing
from dataclasses import replace

import pyoxigraph as ox
import pytest
from dkg_fleet.capture.turns import Turn
from dkg_fleet.prime.session import LiveSession
from dkg_fleet.store.archive import erasing
from dkg_fleet.store.archive.memories import memories_of
from dkg_fleet.store.archive.scope import EraseScope
from dkg_fleet.store.review import Review
from dkg_fleet.sync.outbox import Outbox
from jsonschema import validate

from tests.doubles.node import turns
from tests.modules.history.sessions import Session, history
from tests.support import prime
from tests.support.crashes import copy_of, put_back
from tests.support.homes import ROOT, read_json, write
from tests.support.modules import converge, refusal, run_module
from tests.support.tools import Tools

pytestmark = pytest.mark.slow

NAME = "dkg_memory_archive"
ODD = 'tabs\tand "quotes" \\ \u00e9\U0001f600\x07\r\nline\u2028two'
DISCARD = "/api/knowledge-assets/chat-turns/wm/discard"


@pytest.fixture
def dkg(home, node):
    prime.run(home).succeeded()
    return Tools(home.config)


def say(settings, turn_id, prompt):
    outbox = Outbox(settings)
    is_taken = outbox.put_turn(Turn("s", turn_id, prompt, "Noted."))
    outbox.deliver(0.2)
    return is_taken


def say_long_ago(node, prompt):
    turns.store(node, turns.Turn("old", prompt, prompt, "Noted.", "stored", "2020-01-01T10:00:00.53Z"))


def fill(dkg, node):
    say_long_ago(node, "ancient")
    for turn_id, prompt in {"kept": ODD, "hidden": "quagga", "echo": "Ada lives in Oslo, you know"}.items():
        say(dkg.settings, turn_id, prompt)
    dkg.memory("add", "Tea is green.")
    dkg.memory("add", "Ada lives in Oslo.")
    review = Review([dkg.settings])
    review.forget(review.matching("quagga") + review.matching("Oslo"))


def held(node):
    """Less the time at which a turn was marked hidden."""
    return "\n".join(sorted({re.sub('(:hidden> )".*?"', r"\1", str(quad)) for quad in node.triples.store}))


def prompts(node):
    return sorted(turn.user for turn in node.turns)


def follows(schema, *values):
    for value in values:
        validate(value, read_json(ROOT / f"schemas/{schema}.schema.json"))


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def memory_check(home):
    return next(check for check in run_module("prime_health", home)["checks"] if check["name"] == "memory")


def test_an_export_comes_back_whole_after_everything_was_erased(home, node, dkg):
    fill(dkg, node)
    first, second = home.path / "first.jsonl", home.path / "second.jsonl"
    assert converge(NAME, home, state="exported", path=str(first))["turns"] == 4
    follows("memory-export", *lines_of(first))
    assert first.stat().st_mode & 0o777 == 0o600

    assert converge(NAME, home, state="erased", what="all")["facts"] == 2
    assert held(node) == ""
    assert "was kept" in run_module(NAME, home, state="exported", path=str(first), force=True).warnings
    assert converge(NAME, home, state="imported", path=str(first))["turns"] == 4
    run_module(NAME, home, state="exported", path=str(second)).succeeded()
    assert second.read_bytes() == first.read_bytes()
    assert (dkg.found("tea"), dkg.found("Oslo"), dkg.found("quagga")) == (["Tea is green."], [], [])
    log = lines_of(home.path / ".config/dkg-fleet/log.jsonl")
    follows("access-log", *log)
    assert [entry["action"] for entry in log] == ["export", "erase", "import", "export"]


def test_what_was_forgotten_is_nowhere_and_nothing_brings_it_back(home, node, dkg, tmp_path):
    fill(dkg, node)
    copy = str(tmp_path / "copy.jsonl")
    run_module(NAME, home, state="exported", path=copy).succeeded()
    rejected = {"sessionId": "s", "turnId": "echo", "userMessage": "Ada lives in Oslo"}
    write(home.agent_dir / "dkg-unsent/1.json.rejected", {"turn": rejected})
    result = converge(NAME, home, state="erased", what="forgotten")
    assert (result["turns"], result["facts"], result["queued"]) == (2, 1, 1)
    follows("erased", read_json(home.path / ".config/dkg-fleet/erased.json"))

    assert not say(dkg.settings, "hidden", "quagga")
    assert run_module(NAME, home, state="imported", path=copy)["left_out"] == 3
    assert prompts(node) == sorted(["ancient", ODD])
    assert not any(word in held(node) + repr(home.snapshot()) for word in ("Oslo", "quagga"))
    assert memory_check(home)["ok"]


@pytest.mark.parametrize("what", ["all", "forgotten"])
def test_a_history_import_does_not_undo_an_erase(home, node, dkg, what):
    session = Session("one").turn("quagga")
    session.save(home.agent_dir / "sessions")
    history(home).succeeded()
    review = Review([dkg.settings])
    review.forget(review.matching("quagga"))
    assert run_module(NAME, home, state="erased", what=what)["turns"] == 1
    session.fork("fork", day=1).save(home.agent_dir / "sessions")
    assert history(home)["imported"] == 0


def test_retention_days_hides_old_turns_and_lets_them_be_erased(home, node, dkg):
    fill(dkg, node)
    assert dkg.found("ancient")
    assert not run_module(NAME, home, state="erased", what="expired")["changed"]
    prime.run(home, config={"retention_days": 30}).succeeded()
    assert not dkg.found("ancient")
    assert converge(NAME, home, state="erased", what="expired")["turns"] == 1
    assert "ancient" not in held(node)
    assert (len(node.turns), dkg.found("quagga"), dkg.found("tea")) == (3, [], ["Tea is green."])


def test_a_kill_before_any_step_loses_nothing(home, node, dkg):
    wish = {"what": "forgotten"}  # it rewrites every asset
    fill(dkg, node)
    say(dkg.settings, "unseen", "Coffee is black")
    for action in ("add", "remove"):
        dkg.memory(action, "Coffee is black.")
    files, quads = copy_of(home, "before"), list(node.triples.store)
    run_module(NAME, home, state="erased", **wish).succeeded()
    expected, half_done = held(node), 0
    for number in itertools.count(1):
        put_back(files, home)
        node.triples.store.clear()
        node.triples.store.extend(quads)
        survivor = run_module(NAME, home, state="erased", kill_at=number, **wish)
        journal = list(home.path.glob(".config/dkg-fleet/erasing/*/*.json"))
        follows("erase-journal", *map(read_json, journal))
        half_done += len(held(node)) < len(expected)
        run_module(NAME, home, state="erased", **({} if journal else wish)).succeeded()
        assert held(node) == expected, number
        assert not [*home.path.rglob("erasing"), *home.path.rglob("*-erasing.*")], number
        if survivor:
            break
    assert half_done


def test_two_agents_and_the_ui_store_during_an_erase(home, node, dkg, monkeypatch):
    other = home.path / ".hermes"
    write(other / "dkg.json", read_json(home.config))
    write(other / ".dkg-adapter-hermes/setup-state.json", read_json(home.state_file))
    [memory] = memories_of(dkg.settings.account, home.dkg_home)
    say_long_ago(node, "ancient")
    said, done, save = [], threading.Event(), erasing.Journal.save

    def talk(settings):
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            said.append(f"{settings.agent}-{number}")
            say(settings, said[-1], said[-1])

    def save_while_the_ui_stores(journal, asset, groups):
        save(journal, asset, groups)
        if "ui" not in said:
            said.append("ui")
            node.call("POST", "/api/hermes-channel/persist-turn", {"sessionId": "old", "userMessage": "ui"})

    monkeypatch.setattr(erasing.Journal, "save", save_while_the_ui_stores)
    monkeypatch.setattr(erasing, "QUIET_SECONDS", 0)
    node.inject(DISCARD, delay=0.5)
    talkers = [threading.Thread(target=talk, args=[agent]) for agent in memory.agents]
    for talker in talkers:
        talker.start()
    try:
        erasing.erase(memory, EraseScope.of(None, 30, []), "developer", check_mode=False)
    finally:
        done.set()
        for talker in talkers:
            talker.join()
    memory.deliver()
    assert len(talkers) == 2
    assert prompts(node) == sorted(said)


def test_a_node_that_fails_after_the_discard_is_a_failed_check_until_the_next_erase(home, node, dkg):
    fill(dkg, node)
    node.inject("/api/knowledge-assets/chat-turns/wm/write", status=500, times=1)
    assert "erase` finishes it" in run_module(NAME, home, state="erased", older_than=30)["msg"]
    assert (node.turns, memory_check(home)["ok"]) == ([], False)
    assert run_module(NAME, home, state="exported", path="~/a.jsonl").failed
    assert converge(NAME, home, state="erased", what="expired")["steps"]
    assert (len(node.turns), memory_check(home)["ok"]) == (3, True)


def test_vanished_memory_fails_the_check_although_more_is_stored(home, node, dkg):
    say(dkg.settings, "1", "before")
    follows("witness", *map(read_json, home.path.glob(".local/share/dkg-fleet/witnesses/*")))
    run_module(NAME, home, state="exported", path="~/a.jsonl").succeeded()
    node.triples.store.clear()
    say(dkg.settings, "2", "after")
    assert "testnet reset" in memory_check(home)["detail"]
    assert "was kept" in refusal(NAME, home, state="exported", path="~/a.jsonl", force=True)
    run_module(NAME, home, state="imported", path="~/a.jsonl").succeeded()
    assert memory_check(home)["ok"]
    assert "set force" in refusal(NAME, home, state="exported", path="~/a.jsonl")
    assert run_module(NAME, home, state="exported", path="~/a.jsonl", force=True)["turns"] == 2


HEADER = '{"type": "header", "format": "dkg.fleet memory", "formatVersion": 1}'
TURN = {"type": "turn", "session": "s", "id": "t", "date": "2026-01-02T03:04:05Z", "prompt": "Hi", "reply": ""}


def test_an_import_is_masked_and_reads_a_file_as_windows_saves_it(home, node, dkg):
    write(home.path / "a.jsonl", f"\ufeff{HEADER}\r\n\r\n{json.dumps(TURN | {'prompt': f'Use {node.token}'})}\r\n")
    converge(NAME, home, state="imported", path="~/a.jsonl")
    assert prompts(node) == ["Use [masked]"]


@pytest.mark.parametrize("line", ['{"type": "tu', json.dumps(TURN | {"id": "a> <b"}), json.dumps(TURN | {"date": "x"})])
def test_a_damaged_export_is_refused_whole(home, node, dkg, line):
    write(home.path / "a.jsonl", f"{HEADER}\n{json.dumps(TURN)}\n{line}")
    assert "Line 3" in refusal(NAME, home, state="imported", path="~/a.jsonl")
    assert node.turns == []


def test_an_export_that_was_cut_after_any_line_is_refused(home, node, dkg):
    say(dkg.settings, "1", "before")
    dkg.memory("add", "Tea is green.")
    path = home.path / "a.jsonl"
    run_module(NAME, home, state="exported", path=str(path)).succeeded()
    lines = path.read_text().splitlines(keepends=True)
    for kept in (*(lines[:count] for count in range(1, len(lines))), lines[:-1] + lines):
        write(path, "".join(kept))
        assert "is incomplete" in refusal(NAME, home, state="imported", path=str(path))
    write(path, "".join(lines * 2))
    assert run_module(NAME, home, state="imported", path=str(path))["already_present"] == 4

    write(path, "".join([f"{HEADER}\n", *lines[1:-1]]))  # as release 1.1.0 wrote it
    assert not run_module(NAME, home, state="exported", path=str(path)).succeeded()["changed"]


def test_a_node_that_caps_its_answers_gives_a_whole_export_or_none(home, node, dkg):
    for number in range(40):
        say_long_ago(node, f"question-{number}")
    node.most_rows = 50
    assert run_module(NAME, home, state="exported", path="~/a.jsonl")["turns"] == 40
    node.most_rows = 3
    assert "only a part" in refusal(NAME, home, state="exported", path="~/b.jsonl")


def test_a_facts_id_with_another_text_is_left_out_with_a_warning(home, node, dkg):
    dkg.memory("add", "Tea is green.")
    path = home.path / "a.jsonl"
    run_module(NAME, home, state="exported", path=str(path)).succeeded()
    write(path, path.read_text().replace("green", "black"))
    result = converge(NAME, home, state="imported", path=str(path))
    assert (result["changed"], result["left_out"], "another text" in result.warnings) == (False, 1, True)


def test_no_other_file_is_replaced(home, dkg):
    assert "not an export" in refusal(NAME, home, state="exported", path=str(home.settings), force=True)


def test_a_sealed_asset_is_named(home, node, dkg):
    dkg.memory("add", "Tea is green.")
    node.call("POST", "/api/knowledge-assets/memory/wm/finalize", {"contextGraphId": "agent-context"})
    assert "sealed or shared" in converge(NAME, home, state="erased", what="all").warnings


def test_an_account_with_no_node_has_nothing_to_erase(home):
    assert not converge(NAME, home, state="erased", what="all")["changed"]


def test_a_deep_erase_keeps_the_identity_and_names_what_it_does_not_know(home, node, dkg):
    for name in ("daemon.log", "node-ui.db-wal", "store.nq", "store.nq.corrupt-1", "wallets.json", "notes.txt"):
        write(home.dkg_home / name, "x")
    assert "node stopped" in refusal(NAME, home, state="erased", deep=True)
    node.stop()
    assert "notes.txt" in converge(NAME, home, state="erased", deep=True).warnings
    assert (home.dkg_home / "store.nq").exists()
    converge(NAME, home, state="erased", deep=True, what="all")
    assert sorted(path.name for path in home.dkg_home.iterdir()) == ["auth.token", "notes.txt", "wallets.json"]


DASHBOARD = """
PRAGMA journal_mode = WAL;
CREATE TABLE ka_numbers (author_address TEXT PRIMARY KEY, next_number INTEGER);
INSERT INTO ka_numbers VALUES ('0xabc', 41);
CREATE TABLE a_later_table AS SELECT 'kept' AS state;
CREATE TABLE chat_messages AS SELECT 'okapi' AS text;
CREATE TABLE operations AS SELECT 'SELECT quagga' AS details;
CREATE TABLE query_history AS SELECT 'SELECT quagga' AS sparql;
CREATE TABLE logs (id INTEGER PRIMARY KEY, message TEXT);
INSERT INTO logs VALUES (1, 'Asked quagga');
CREATE VIRTUAL TABLE logs_fts USING fts5(message, content=logs, content_rowid=id);
INSERT INTO logs_fts (logs_fts) VALUES ('rebuild');
PRAGMA secure_delete = OFF;
CREATE TABLE pruned AS SELECT zeroblob(50000) || 'quagga' || zeroblob(5000) AS text;
DELETE FROM pruned;
"""


@pytest.mark.parametrize("has_crashed", [False, True])
@pytest.mark.parametrize("what", [None, "all"])
def test_a_deep_erase_clears_the_logs_and_keeps_the_protocol_state(home, tmp_path, what, has_crashed):
    write(home.dkg_home / "config.json", {})
    path = home.dkg_home / "node-ui.db"
    with closing(sqlite3.connect(tmp_path / path.name if has_crashed else path)) as database:
        database.executescript(DASHBOARD)
        for file in tmp_path.glob("node-ui.db*"):  # all of it is still in the write-ahead log
            shutil.copy(file, home.dkg_home)

    converge(NAME, home, state="erased", deep=True, what=what)

    files = repr(home.snapshot())
    assert ("quagga" in files, "okapi" in files) == (False, what is None)
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT * FROM ka_numbers, a_later_table").fetchall() == [("0xabc", 41, "kept")]


def test_a_deep_erase_names_a_database_that_it_cannot_clear(home):
    write(home.dkg_home / "config.json", {})
    path = write(home.dkg_home / "node-ui.db", "damaged" * 100)
    assert "may still hold the start of queries" in converge(NAME, home, state="erased", deep=True).warnings
    assert path.read_text() == "damaged" * 100


OXIGRAPH = """import sys, pyoxigraph as ox
_, verb, _, folder, _, file, _, _ = sys.argv
store = ox.Store(folder)
store.dump(file, ox.RdfFormat.N_QUADS) if verb == "dump" else store.load(path=file, format=ox.RdfFormat.N_QUADS)
"""


def test_a_deep_erase_rebuilds_the_servers_files(home):
    write(home.dkg_home / "config.json", {})
    folder, name = home.dkg_home / "oxigraph-data", ox.NamedNode("urn:a")
    kept, gone = (ox.Quad(name, name, ox.Literal(text), name) for text in ("kept", "quagga"))
    store = ox.Store(folder)
    store.extend([kept, gone])
    store.remove(gone)
    del store
    assert "quagga" in repr(home.snapshot())
    write(home.dkg_home / "oxigraph/oxigraph-v0.5.8", f"#!{sys.executable}\n{OXIGRAPH}", 0o755)
    run_module(NAME, home, state="erased", deep=True).succeeded()
    assert "quagga" not in repr(home.snapshot())
    assert list(ox.Store(folder)) == [kept]


def test_the_developer_is_asked_first_and_sees_who_read_transcripts(home, node, dkg):
    Session("one").turn("Hello").save(home.agent_dir / "sessions")
    for options in ({}, {"include_text": True, "check": True}, {"include_text": True}):
        run_module("prime_transcripts_info", home, **options).succeeded()
    say(dkg.settings, "1", "quagga")
    session = LiveSession(lambda: replace(dkg.settings, cwd=home.path))
    try:
        assert "Wrote 1 turn(s)" in session.command("export a.jsonl")
        assert "add --yes" in session.command("erase --all")
        assert "Erased 1 turn(s)" in session.command("erase --all --yes")
        assert "Imported 1 turn(s)" in session.command("import a.jsonl")
        actions = [" ".join(line.split()[1:3]) for line in session.command("log").splitlines()]
    finally:
        session.close()
    assert actions == [*["operator read"] * 2, "developer export", "developer erase", "developer import"]
