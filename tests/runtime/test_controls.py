"""The developer's verbs, typed in a session and in a terminal."""

import json
import subprocess
import sys
import time

import pytest
from dkg_fleet.capture.remember import remember_turn
from dkg_fleet.capture.turns import Turn
from dkg_fleet.prime.session import LiveSession
from dkg_fleet.settings import Connection, Settings
from dkg_fleet.shared.errors import DkgError, GuardError
from jsonschema import validate

from tests.support.homes import ROOT, read_json, write
from tests.support.tools import say, stored_turns, sync


@pytest.fixture
def project(home):
    return write(home.path / "src" / "ledger" / ".git", "").parent


@pytest.fixture
def settings(dkg, home, project):
    return lambda cwd=project / "api": Settings.load(home.config, "prime_adapter", cwd=cwd)


@pytest.fixture
def session(settings):
    return LiveSession(settings, "")


@pytest.fixture
def command(dkg, home, project):
    stored = Connection("prime_adapter", home.config, home.state_file).stored(home.path)
    write(home.path / ".local/share/dkg-fleet/agents/prime.json", stored)

    def command(*arguments):
        program = [sys.executable, ROOT / "extension/main.py", *arguments]
        environment = home.environ(PYTHONPATH=str(ROOT / "extension"))
        return subprocess.run(
            program, env=environment, cwd=project, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )

    return command


@pytest.fixture
def choices(home):
    return home.path / ".config/dkg-fleet/choices.json"


def is_stored(settings, **times):
    return say(settings, "Hello", **times)


def test_a_pause_covers_each_turn_that_it_overlaps_for_good(session, settings, choices):
    before = time.time()
    assert "paused until `/dkg resume`" in session.command("pause")
    assert not is_stored(settings())
    during = time.time()
    session.command("resume")
    assert not is_stored(settings(), asked_at=during)
    assert not is_stored(settings(), asked_at=before)
    assert is_stored(settings(), asked_at=before - 2, ended_at=before - 1)
    assert is_stored(settings())
    validate(read_json(choices), read_json(ROOT / "schemas/choices.schema.json"))
    assert choices.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("typed", "seconds"), [("90s", 90), ("2 hours", 7200), ("1H30m", 5400), ("1.5d", 129600)])
def test_a_pause_with_a_duration_ends_by_itself(session, settings, monkeypatch, typed, seconds):
    now = time.time()
    for later, expected in ((0, False), (seconds - 1, False), (seconds + 1, True)):
        monkeypatch.setattr(time, "time", lambda later=later: now + later)
        if not later:
            session.command(f"pause {typed}")
        assert is_stored(settings()) is expected


@pytest.mark.parametrize("typed", ["30", "5ms", "5 ms", "0m", "1h 5ms", "2 mo", "2 months", "a while", "-1h", "'"])
def test_a_pause_that_was_not_understood_says_so(session, settings, typed):
    assert "nothing was" in session.command(f"pause {typed}").lower()
    assert is_stored(settings())


def test_a_pause_holds_when_the_clock_is_set_back(session, settings, monkeypatch):
    session.command("pause")
    earlier = time.time() - 3600
    monkeypatch.setattr(time, "time", lambda: earlier)
    assert not is_stored(settings())


def test_an_excluded_project_stores_nothing_by_any_path(session, settings, dkg, home, project, choices, monkeypatch):
    (home.path / "shortcut").symlink_to(project)
    assert str(project) in session.command("exclude")
    assert not any(is_stored(settings(cwd)) for cwd in (project, project / "api", home.path / "shortcut/api"))
    assert is_stored(settings(project.with_name("ledger-2")))
    monkeypatch.chdir(project)
    with pytest.raises(GuardError, match="you have excluded"):
        dkg.memory("add", "A fact")
    assert "still excluded" in session.command("include .")
    session.command("include")
    assert (is_stored(settings()), choices.exists()) == (True, False)
    assert "not a folder" in session.command("exclude ~/typo")


@pytest.mark.parametrize(
    "keys", [{"store_turns": False}, {"store_turns": "no"}, {"exclude_paths": ["~/src"]}, {"exclude_paths": "~/other"}]
)
def test_the_operators_keys_stop_storing_also_when_mistyped(dkg, settings, keys):
    dkg.configure(**keys)
    assert not is_stored(settings())


def test_the_nodes_connect_button_does_not_undo_the_policy(dkg, home, settings):
    write(home.state_dir / "installed.json", {"config": {"store_turns": False}})
    dkg.configure(managedBy="@origintrail-official/dkg-adapter-prime-agent")
    assert not is_stored(settings())


@pytest.mark.parametrize("content", ["", "[]", '{"formatVersion": 2}', '{"formatVersion": 1, "pauses": [3]}'])
def test_choices_that_cannot_be_read_stop_storing_and_are_kept(session, settings, choices, content):
    write(choices, content)
    with pytest.raises(DkgError, match="no turn is stored"):
        is_stored(settings())
    assert str(choices) in session.command("pause")
    assert choices.read_text() == content


def test_other_words_are_searched_for(dkg, session):
    dkg.memory("add", "The status page isn't public.")
    for words in ("status page", "isn't public", "--status page"):
        assert "The status page" in session.command(words)
    assert "exclude" in session.command("")


def test_the_notice_comes_once_for_each_policy(dkg, home, session):
    notice, offer = session.notices()
    kept, work, how = notice.split("\n")
    assert ("never on a node" in work, "import --history" in offer) == (True, True)
    assert "on this machine, where" in kept
    assert "`/dkg pause`" in how
    assert f"{home.path}/.local/bin/dkg-fleet" in how
    assert session.notices() == []
    dkg.configure(store_work=False)
    assert ["commands" in notice for notice in session.notices()] == [False]
    dkg.configure(store_turns=False)
    assert "stores no conversation" in session.notices()[0]


def test_status_shows_the_rules_and_exits_1_when_memory_does_not_work(dkg, node, settings, command):
    dkg.configure(allow_sharing=["team"], bridge_token=node.token)
    assert command("pause", "1h").returncode == 0
    shown = command("status")
    assert (shown.returncode, shown.stderr) == (0, "")
    assert all(text in shown.stdout for text in ("prime: connected", "you have paused it", "sharing open in team"))
    node.inject("/api/query", 500, times=1)
    shown = command("status", "--json")
    assert (shown.returncode, json.loads(shown.stdout)["agents"][0]["node"]["works"]) == (1, False)
    assert node.token not in shown.stdout


def test_a_rejected_write_is_told_once_and_stays_in_status(node, session, settings, command):
    session.notices()
    node.inject("*/wm/write", 400, {"error": "No room for you"})
    is_stored(settings())
    sync(settings())
    assert "No room for you" in session.notices()[0]
    assert session.notices() == []
    shown = command("status")
    assert (shown.returncode, "The node refused 1 write(s)" in shown.stdout) == (1, True)
    assert "playbook" not in shown.stdout


def test_a_pause_during_a_retry_takes_the_held_turn_too(home, session, settings):
    turn = Turn("s", "t", "Hello", "", "error")
    assert remember_turn(settings(), turn._replace(may_go_on=True))
    session.command("pause")
    assert (remember_turn(settings(), turn._replace(reply="Hi", failure=None)), stored_turns(home)) == (False, [])


@pytest.mark.parametrize("typed", ["exclude ~/my clients", "exclude Ada's", "Exclude", "Pause", "Pause 2h"])
def test_a_wish_to_stop_storing_is_never_taken_for_a_search(session, typed):
    assert session.command(typed).startswith(("Nothing was excluded", "Nothing was paused"))


def test_a_profile_that_was_deleted_is_no_problem(home, command):
    gone = home.path / ".hermes/profiles/gone"
    connection = Connection("hermes_adapter", gone / "dkg.json", gone / "state/setup-state.json", "gone")
    write(home.path / ".local/share/dkg-fleet/agents/hermes.json", connection.stored(home.path))
    shown = command("status")
    assert (shown.returncode, "hermes" in shown.stdout) == (0, False)


def test_the_command_starts_without_the_index_and_the_masker(home):
    program = [sys.executable, "-X", "importtime", ROOT / "extension/main.py", "--help"]
    environment = home.environ(PYTHONPATH=str(ROOT / "extension"))
    imported = subprocess.run(program, env=environment, capture_output=True, text=True, check=True).stderr
    assert [name in imported for name in ("cli.status", "store.tables", "masking")] == [True, False, False]
