"""dkg_memory_archive, on an account with Prime Agent connected."""

import itertools
import json
import shutil
import sqlite3
import sys
from contextlib import closing

import pyoxigraph as ox
import pytest
from jsonschema import validate

from tests.doubles.node import turns
from tests.modules.history.sessions import Session, history
from tests.support import prime
from tests.support.agents import wait_for
from tests.support.crashes import copy_of, put_back
from tests.support.homes import ROOT, read_json, write
from tests.support.modules import converge, refusal, run_module
from tests.support.tools import Tools, holds
from tests.support.workers import await_worker

pytestmark = pytest.mark.slow

NAME = "dkg_memory_archive"
ODD = 'tabs\tand "quotes" \\ \u00e9\U0001f600\x07\r\nline\u2028two'


@pytest.fixture
def dkg(home, node):
    prime.run(home).succeeded()
    await_worker(home)
    return Tools(home.config)


def say_long_ago(node, prompt):
    turns.store(node, turns.Turn("old", prompt, prompt, "Noted.", "stored", "2020-01-01T10:00:00.53Z"))


def fill(dkg, node):
    say_long_ago(node, "ancient")
    for prompt in (ODD, "quagga", "Ada lives in Oslo, you know"):
        dkg.say(prompt)
    dkg.memory("add", "Tea is green.")
    dkg.memory("add", "Ada lives in Oslo.")


def prompts(node):
    return sorted(turn.user for turn in node.turns)


def follows(schema, *values):
    for value in values:
        validate(value, read_json(ROOT / f"schemas/{schema}.schema.json"))


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_what_was_forgotten_is_nowhere_and_nothing_brings_it_back(home, node, dkg, tmp_path):
    fill(dkg, node)
    copy = str(tmp_path / "copy.jsonl")
    run_module(NAME, home, state="exported", path=copy).succeeded()
    dkg.is_offline = True
    forget_some(dkg)

    assert converge(NAME, home, state="erased", what="forgotten")["changed"]
    assert not dkg.say("quagga")
    assert run_module(NAME, home, state="imported", path=copy, erased=True)["left_out"] == 3
    assert prompts(node) == sorted(["ancient", ODD])
    assert not any(word in node.held() or holds(home.store.parent, word) for word in ("Oslo", "quagga"))
    assert failing(home) == {}


def test_a_kill_before_any_step_loses_nothing(home, node, dkg):
    fill(dkg, node)
    files, quads = copy_of(home, "before"), list(node.triples.store)
    run_module(NAME, home, state="erased", older_than=30).succeeded()
    expected = node.held()
    for number in itertools.count(1):
        put_back(files, home)
        node.triples.store.clear()
        node.triples.store.extend(quads)
        survivor = run_module(NAME, home, state="erased", kill_at=number, older_than=30)
        run_module(NAME, home, state="erased", older_than=30).succeeded()
        assert dkg.sync(thorough=False) == []
        assert (node.held(), holds(home.store.parent, "ancient")) == (expected, False), number
        if survivor:
            break
    assert number > 3


HEADER = '{"type": "header", "format": "dkg.fleet memory", "formatVersion": 1}'
TURN = {"type": "turn", "session": "s", "id": "t", "date": "2026-01-02T03:04:05Z", "prompt": "Hi", "reply": ""}


def test_an_import_is_masked_and_reads_a_file_as_windows_saves_it(home, node, dkg):
    write(home.path / "a.jsonl", f"\ufeff{HEADER}\r\n\r\n{json.dumps(TURN | {'prompt': f'Use {node.token}'})}\r\n")
    converge(NAME, home, state="imported", path="~/a.jsonl")
    wait_for(lambda: prompts(node) == ["Use [masked]"], "the worker")


@pytest.mark.parametrize("line", ['{"type": "tu', json.dumps(TURN | {"id": "a> <b"}), json.dumps(TURN | {"date": "x"})])
def test_a_damaged_export_is_refused_whole(home, node, dkg, line):
    write(home.path / "a.jsonl", f"{HEADER}\n{json.dumps(TURN)}\n{line}")
    assert "Line 3" in refusal(NAME, home, state="imported", path="~/a.jsonl")
    assert dkg.listed() == []


def test_an_export_that_was_cut_after_any_line_is_refused(home, node, dkg):
    dkg.say("before", turn_id="1")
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
    assert "sealed or shared" in run_module(NAME, home, state="erased", what="all").warnings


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
    dkg.say("quagga")
    assert "Wrote 1 turn(s)" in dkg.typed("export a.jsonl")
    assert "add --yes" in dkg.typed("erase --all")
    assert "Erased 1 turn(s)" in dkg.typed("erase --all --yes")
    assert "Imported 1 turn(s)" in dkg.typed("import a.jsonl --erased")
    actions = [" ".join(line.split()[1:3]) for line in dkg.typed("log").splitlines()]
    assert actions == [*["operator read"] * 2, "developer export", "developer erase", "developer import"]


def forget_some(dkg):
    for word in ("quagga", "Oslo"):
        assert dkg.typed(f"forget --matching {word} --yes").startswith("Forgot")


def failing(home):
    return {check["name"]: check["detail"] for check in run_module("prime_health", home)["checks"] if not check["ok"]}


def test_an_export_comes_back_whole_after_everything_was_erased_if_that_is_asked_for(home, node, dkg):
    fill(dkg, node)
    dkg.memory("remove", "Oslo")
    first, second = home.path / "first.jsonl", home.path / "second.jsonl"
    assert converge(NAME, home, state="exported", path=str(first))["turns"] == 4
    follows("memory-export", *lines_of(first))
    assert first.stat().st_mode & 0o777 == 0o600

    assert converge(NAME, home, state="erased", what="all")["facts"] == 1
    assert (node.held(), holds(home.store.parent, "quagga")) == ("", False)
    assert "was kept" in run_module(NAME, home, state="exported", path=str(first), force=True).warnings

    assert "were erased here" in converge(NAME, home, state="imported", path=str(first)).warnings
    assert converge(NAME, home, state="imported", path=str(first), erased=True)["turns"] == 4
    run_module(NAME, home, state="exported", path=str(second)).succeeded()
    assert second.read_bytes() == first.read_bytes()
    assert (dkg.found("tea"), dkg.found("Oslo"), len(node.turns)) == (["Tea is green."], [], 4)
    log = lines_of(home.path / ".config/dkg-fleet/log.jsonl")
    follows("access-log", *log)
    assert [entry["action"] for entry in log] == ["export", "erase", "import", "export"]


@pytest.mark.parametrize("verb", ["erase --all", "forget --matching quagga"])
def test_a_history_import_does_not_undo_it(home, node, dkg, verb):
    session = Session("one").turn("quagga")
    session.save(home.agent_dir / "sessions")
    history(home).succeeded()
    assert "1 turn" in dkg.typed(f"{verb} --yes")
    session.fork("fork", day=1).save(home.agent_dir / "sessions")
    assert history(home)["imported"] == 0


def test_an_imported_session_is_erased_by_its_true_date(home, node, dkg):
    Session("old", day=-730).turn("quagga").save(home.agent_dir / "sessions")
    history(home).succeeded()
    dkg.say("Today")
    assert converge(NAME, home, state="erased", older_than=90)["turns"] == 1
    assert prompts(node) == ["Today"]


def test_retention_days_hides_old_turns_at_once_and_a_run_erases_them(home, node, dkg):
    fill(dkg, node)
    assert dkg.found("ancient")
    assert not run_module(NAME, home, state="erased", what="expired")["changed"]
    dkg.is_offline = True
    assert not dkg.configure(retention_days=30).found("ancient")
    assert converge(NAME, home, state="erased", what="expired")["turns"] == 1
    assert ("ancient" in node.held(), len(node.turns), dkg.found("tea")) == (False, 3, ["Tea is green."])


def test_a_node_that_fails_in_a_rewrite_is_reported_until_it_has_caught_up(home, node, dkg):
    fill(dkg, node)
    node.inject("/api/knowledge-assets/chat-turns/wm/discard", status=503)
    result = run_module(NAME, home, state="erased", older_than=30).succeeded()
    assert (result["queued"], "still has the deleted text" in result.warnings) == (1, True)
    assert "still to drop 1" in failing(home)["queue"]
    node.faults.clear()
    wait_for(lambda: "ancient" not in node.held() and len(node.turns) == 3, "the worker")
    await_worker(home)
    assert failing(home) == {}


def test_a_node_that_was_wiped_is_named_and_takes_nothing_from_the_next_export(home, node, dkg):
    dkg.say("before")
    run_module(NAME, home, state="exported", path="~/a.jsonl").succeeded()
    node.reset()
    assert "has lost about 1" in failing(home)["queue"]
    dkg.say("after")
    assert "set force" in refusal(NAME, home, state="exported", path="~/a.jsonl")
    assert run_module(NAME, home, state="exported", path="~/a.jsonl", force=True)["turns"] == 2
    assert (prompts(node), failing(home)) == (["after", "before"], {})


def test_an_export_never_replaces_more_with_less(home, node, dkg):
    dkg.say("before")
    run_module(NAME, home, state="exported", path="~/a.jsonl").succeeded()
    node.reset()
    shutil.rmtree(home.store.parent)
    dkg.say("after")
    assert "that memory lacks" in refusal(NAME, home, state="exported", path="~/a.jsonl", force=True)


def test_an_export_is_whole_although_answers_are_capped_or_says_that_it_is_not(home, node, dkg):
    for number in range(40):
        say_long_ago(node, f"question-{number}")
    node.inject("/api/query", 500, holding="dateCreated")
    assert "could not be taken in" in run_module(NAME, home, state="exported", path="~/b.jsonl").warnings
    node.faults.clear()
    node.most_rows = 3
    assert run_module(NAME, home, state="exported", path="~/a.jsonl")["turns"] == 40
