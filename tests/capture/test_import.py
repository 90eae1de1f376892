"""`dkg-fleet import --history`, and the key import_history."""

import itertools
import time

import pytest
from dkg_fleet.capture import history, lines
from dkg_fleet.capture.hermes.reader import node_name_of
from dkg_fleet.store.database import store_of
from dkg_fleet.store.entries import stamp
from dkg_fleet.store.replication import keep
from dkg_fleet.store.turns import turn_entry

from tests.capture.support import PAST
from tests.support.coding_agents import closed_url
from tests.support.command import dkg_fleet
from tests.support.crashes import copy_of, is_killed, put_back
from tests.support.homes import write
from tests.support.modules import converge, run_module
from tests.support.repositories import repository
from tests.support.tools import stored_turns
from tests.support.transcripts import ROWS, ClaudeRows, CodexRows, HermesRows

each_agent = pytest.mark.parametrize("agent", ["claude", "codex", "hermes"])


def prompts(past):
    return [prompt for prompt, _reply in past.imported()]


def test_it_shows_what_it_found_and_stores_nothing_unasked(past, home):
    past.session("claude").turn("One").turn("Two")
    past.session("codex").turn("Three")
    assert "claude: found 2 turn(s) in 1 session(s).\ncodex: found 1 turn(s)" in (said := past.run("import --history"))
    assert (said.endswith("add --yes."), stored_turns(home)) == (True, [])
    assert past.run("import --history codex --yes") == "codex: imported 1 turn(s) in 1 session(s)."
    assert "1 turn(s) from past sessions" in past.run("log")
    assert "No agent is called 'cursor'" in past.run("import --history cursor")
    assert all("Give either" in past.run(words) for words in ("import", "import file --history"))


def test_trouble_with_one_agents_sessions_holds_up_no_other(past, home):
    write(home.settings, {"sessionDir": "relative"})
    past.session("claude").turn("Hello")
    assert (prompts(past), "relative sessionDir" in past.said) == (["Hello"], True)


@each_agent
def test_a_turn_keeps_its_true_date_and_its_project(past, home, agent):
    ledger = repository(home.path / "ledger", "git@git.example:acme/ledger.git")
    past.session(agent, ledger).turn("Old")
    (turn,) = past.shown()
    assert (turn["date"][:13], turn["project"], turn["agent"]) == (
        stamp(PAST)[:13],
        "git.example/acme/ledger",
        agent,
    )


@each_agent
def test_every_rule_of_privacy_holds(past, home, agent):
    secret = repository(home.path / "secret")
    past.session(agent, secret).turn("In an excluded folder")
    rows = past.session(agent).turn("Kept").turn("Forgotten")
    start = past.clock()
    rows.turn("In a pause")
    pauses = [{"from": start, "until": past.clock()}]
    write(past.account.config / "choices.json", {"formatVersion": 1, "pauses": pauses, "excluded": [str(secret)]})
    assert prompts(past) == ["Kept", "Forgotten"]

    past.run("forget --matching forgotten --yes")
    past.run(f"include {secret}")
    assert prompts(past) == ["In an excluded folder", "Kept"]
    past.run("erase --all --yes")
    past.configure(agent, exclude_paths=["/elsewhere"])  # with which it reads all again
    assert prompts(past) == []


@each_agent
@pytest.mark.parametrize("obstacle", ["store_turns", "pause", "retention_days"])
def test_what_keeps_all_of_it_out(past, agent, obstacle):
    past.session(agent).turn("Hello")
    past.run("pause") if obstacle == "pause" else past.configure(
        agent, **{obstacle: obstacle == "retention_days" and 1}
    )
    assert prompts(past) == []
    assert ("No past session was imported" in past.said) == (obstacle != "retention_days")


def test_a_turn_that_went_to_an_excluded_folder_stays_out(past, home):
    secret = repository(home.path / "secret")
    past.run(f"exclude {secret}")
    past.session("claude").prompt("Went there").user("A note", isMeta=True, cwd=str(secret)).answer("Done.")
    past.session("codex").prompt("Wrote there").change(secret / "file").answer("Done.").stop()
    past.session("codex").prompt("Ran there").run("cd secret && make", 2, "error").answer("Done.").stop()
    resumed = past.session("codex").turn("Kept")
    resumed.cwd = str(secret)
    resumed.turn("Resumed there")
    rows = (
        past.session("hermes")
        .add("user", "Changed folder")
        .call("terminal", {"command": "cd ~/secret"}, {"exit_code": 0})
    )
    rows.add("assistant", "Done.").turn("Still there")
    assert prompts(past) == ["Kept"]


@pytest.mark.parametrize(
    ("command", "is_kept"),
    [
        ('cd "$HOME"/Acme\\ Corp', False),
        ("cd ${HOME}/'Acme Corp'", False),
        ('pushd "$PWD/Acme Corp"', False),
        ("cd -- ~/'Acme Corp'/deals", False),
        ("bash -lc 'cd \"Acme Corp\" && ls'", False),
        ("(cd /tmp && ls); cd \\\n 'Acme Corp'", False),
        ("sed -i s/a/b/ 'Acme Corp/x.py'", False),
        ("cat > 'Acme Corp/x.py' <<END\nx = 1\nEND", False),
        ("make | tee -a Acme\\ Corp/log", False),
        ("cd Acme && sed -n 1p 'Acme Corp/x.py' > copy", True),
        ("sed -i 's/Acme Corp/Us/' a.py", True),
        ("sed -i -e s/a/b/ -e 's/Acme Corp/Us/' a.py", True),
        ("echo 'cd Acme\\ Corp'", True),
    ],
)
def test_an_excluded_folder_is_known_however_a_command_spells_it(past, home, command, is_kept):
    (home.path / "Acme Corp").mkdir()
    past.configure("claude", exclude_paths=["**/Acme Corp"])
    past.session("claude").prompt("Look there").run(command).answer("Done.").stop()
    assert prompts(past) == ["Look there"] * is_kept


def test_a_folder_of_the_same_name_further_down_is_not_excluded(past):
    past.configure("claude", exclude_paths=["docs"])
    past.session("claude").prompt("Look there").run("cd web && echo hi > docs/a.md && cd docs").answer("Done.").stop()
    assert prompts(past) == ["Look there"]


def test_a_file_that_a_command_writes_elsewhere_does_not_move_a_turn_to_that_project(past, home):
    shop, _notes = (repository(home.path / name) for name in ("shop", "notes"))
    past.session("claude").prompt("Test it").run("cd shop && pytest > ~/notes/out.txt").answer("Done.").stop()
    assert [turn["project"] for turn in past.shown()] == [str(shop)]


def test_of_hermes_only_the_developers_own_sessions_count(past):
    past.configure("hermes", chat_owners=["telegram:1"])
    for source, user, kind in [
        ("telegram", "1", "dm"),
        ("telegram", "2", "dm"),
        ("telegram", "1", "group"),
        ("cron", "", ""),
    ]:
        past.session("hermes", source=source, user_id=user, chat_type=kind).turn(f"{source} {user} {kind}")
    assert prompts(past) == ["telegram 1 dm"]


def test_a_headless_session_is_left_out_only_while_an_agents_command_runs_one(past):
    outer = past.session("hermes").add("user", "Ask Codex")
    call = '[{"id": "1", "function": {"name": "terminal", "arguments": "{\\"command\\": \\"codex exec Go\\"}"}}]'
    outer.add("assistant", "", tool_calls=call)
    past.session("codex", source="exec").turn("Go")
    past.session("codex").turn("Typed meanwhile")
    outer.add("tool", '{"exit_code": 0}', tool_call_id="1").add("assistant", "Asked.")
    past.session("codex", source="exec").turn("From my own script")
    past.run("import --history hermes --yes")
    assert prompts(past) == ["Ask Codex", "Typed meanwhile", "From my own script"]


def test_what_an_earlier_release_stored_under_other_ids_is_not_added(past, home):
    claude = past.session("claude").prompt("Migrate it").turn("go on")
    hermes = past.session("hermes").turn("Queued for long").turn("From the node's UI")
    earlier = [
        turn_entry(claude.session_id, claude.turn_id, "go on", "Done.", stamp(PAST)),
        turn_entry("hermes:dkg-ui", "a", "From the node's UI", "Done.", stamp(past.clock())),
        turn_entry(
            node_name_of("default", home.path / ".hermes", hermes.session_id),
            "b",
            "Queued for long",
            "Done.",
            stamp(time.time()),
        ),
    ]
    store_of(past.account).write(lambda tables: [keep(tables, entry) for entry in earlier])
    hermes.turn("New")
    assert prompts(past) == ["go on", "From the node's UI", "New", "Queued for long"]


@each_agent
def test_a_turn_that_is_still_running_waits_for_a_later_import(past, agent, monkeypatch):
    past.clock = time.time
    rows = past.session(agent)
    rows.add("user", "Build").call(
        "terminal", {"command": "make"}, {"exit_code": 0}
    ) if agent == "hermes" else rows.prompt("Build").run("make")
    assert prompts(past) == []
    monkeypatch.setattr(history, "RETRY_SECONDS", 0)
    assert prompts(past) == ["Build"]


@pytest.mark.parametrize("agent", ROWS)
def test_a_rerun_reads_only_what_is_new(past, agent, monkeypatch):
    rows, read = past.session(agent), []
    for number in range(50):
        rows.turn(f"Turn {number}.")
    past.imported()
    monkeypatch.setattr("dkg_fleet.capture.reader.row_in", lambda line: read.append(line) or lines.row_in(line))
    assert (len(past.imported()), read) == (50, [])
    rows.turn("New")
    assert len(past.imported()) == 51
    assert {number for number in range(1, 50) if any(f"Turn {number}.".encode() in line for line in read)} == {49}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_a_kill_at_any_step_the_next_import_adds_the_rest_and_nothing_twice(past, home, monkeypatch):
    monkeypatch.setattr(history, "TURNS_IN_A_TRANSACTION", 2)
    for agent in ("claude", "hermes"):
        past.session(agent).turn("A").turn("B").turn("C")
    saved = copy_of(home, "before")
    expected = past.imported()
    for step in itertools.count(1, 3):
        put_back(saved, home)
        if not is_killed(past.imported, step):
            break
        assert past.imported() == expected, step
    assert (len(expected), step > 10) == (6, True)


@pytest.mark.slow
def test_the_key_has_setup_import_and_check_mode_counts_the_same(home, node):
    ClaudeRows.new(home).turn("In Claude Code")
    CodexRows.new(home).turn("In Codex")
    HermesRows(home.path / ".hermes").turn("In Hermes").execute("PRAGMA journal_mode = WAL")
    converge("codex_adapter", home)
    assert stored_turns(home) == []
    with closed_url() as closed:
        agents = ["claude", "codex", {"name": "hermes", "config": {"gateway_url": closed}}]
        arguments = {"agents": agents, "config": {"import_history": True}}
        before = home.snapshot()
        predicted = run_module("dkg_adapter", home, check=True, **arguments).succeeded()
        assert home.snapshot() == before
        done, again = (run_module("dkg_adapter", home, **arguments).succeeded() for _time in range(2))
    for result in (predicted, done):
        assert [agent["steps"][-1] for agent in result["agents"]] == ["import 1 past turn(s)"] * 3
    assert not again["changed"]
    assert "operator  import  3 turn(s) from past sessions" in dkg_fleet(home, "log").stdout
    assert sorted(turn.user for turn in node.turns) == ["In Claude Code", "In Codex", "In Hermes"]
