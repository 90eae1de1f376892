import os
import subprocess
import sys

import psutil
import pytest

from tests.support.agents import wait_for
from tests.support.crashes import age
from tests.support.fleet import edit_json
from tests.support.homes import TOKEN, write
from tests.support.prime import converge, health, run

pytestmark = pytest.mark.usefixtures("loaders_only")

LATER = "2026-08-12T10:00:00.000Z"


def test_the_statuses_of_a_well_kept_machine(home, node):
    statuses = [health(home)["status"]]
    for state in ("present", "disconnected"):
        run(home, state=state)
        before = home.snapshot()
        statuses.append(health(home)["status"])
        assert home.snapshot() == before
    assert statuses == ["absent", "idle", "disconnected"]


def test_require_turns_a_status_into_a_failure(installed):
    assert not health(installed, require=["ready", "idle"]).failed
    result = health(installed, require=["ready"])
    assert (result.failed, result["status"]) == (True, "idle")


DRIFTS = {
    "a guard": ("config", "guard was opened: import_roots", lambda home: edit_json(home.config, import_roots=["/"])),
    "a name": ("config", "context_graph", lambda home: edit_json(home.config, context_graph="")),
    "no config": ("config", "missing", lambda home: home.config.unlink()),
    "the loader": ("files", "index.ts", lambda home: write(home.entry, "")),
    "the skill": ("files", "SKILL.md", lambda home: (home.agent_dir / "skills/dkg/SKILL.md").unlink()),
    "the folder's mode": ("modes", "0755", lambda home: home.state_dir.chmod(0o755)),
    "the entry": (
        "entry",
        "was replaced",
        lambda home: edit_json(home.settings, extensions=["/opt/adapter-prime-agent/extension.js"]),
    ),
}


@pytest.mark.parametrize(("check", "words", "drift"), DRIFTS.values(), ids=DRIFTS)
def test_drift_is_named_and_its_fix_works(installed, check, words, drift):
    drift(installed)
    result = health(installed)
    assert result["status"] == "drifted"
    assert words in result.failing[check]["detail"]
    converge(installed)
    assert health(installed)["status"] == "idle"


def test_a_node_that_is_down(installed, node):
    node.stop()
    result = health(installed)
    assert (result["status"], set(result.failing)) == ("degraded", {"node"})


def test_a_stale_token_is_told_from_a_dead_node(installed):
    write(installed.dkg_home / "auth.token", TOKEN)
    assert set(health(installed).failing) == {"token"}


def test_an_integration_that_is_not_enabled(installed, node):
    node.integrations.clear()
    assert set(health(installed).failing) == {"registration"}


def test_a_node_that_looks_for_sessions_elsewhere(installed, node, session):
    session("one")
    node.agent_dir = installed.path / "elsewhere"
    assert set(health(installed).failing) == {"node_sessions"}


def test_a_bridge_that_refuses_the_nodes_own_token(installed, session):
    edit_json(installed.config, bridge_token=TOKEN)
    session("one").token = TOKEN
    assert "bridge_token" in health(installed).failing


@pytest.mark.parametrize("answer", [{"ok": False}, {"ok": True, "sessionId": "stranger"}, []])
def test_the_sick_head_is_still_the_elected_one(installed, session, answer):
    session("well")
    session("sick", lastActiveAt=LATER).health = answer
    result = health(installed)
    assert (result["status"], result["elected"]["session_id"]) == ("degraded", "sick")
    assert [one["healthy"] for one in result["sessions"]] == [False, True]


def test_a_bridge_that_hangs_hides_no_other(installed, session):
    session("well").health["busy"] = True
    session("hanging").hangs = True
    sessions = health(installed, timeout=2)["sessions"]
    assert [(one["healthy"], one["busy"]) for one in sessions] == [(False, False), (True, True)]


def test_a_named_session_overrides_and_a_miss_is_an_error(installed, session):
    session("older")
    session("newer", lastActiveAt=LATER)
    assert health(installed, session_id="older")["elected"]["session_id"] == "older"
    assert "No live session has the id other" in health(installed, session_id="other")["msg"]


def test_an_older_release_is_advice_and_not_a_fault(installed, session):
    session("one", release="0123456789abcdef")
    result = health(installed)
    assert (result["status"], set(result.failing)) == ("ready", {"release"})


@pytest.mark.parametrize("trouble", ["recycled", "zombie", "no longer owns port"])
def test_the_token_goes_only_to_the_process_that_the_descriptor_means(installed, node, session, trouble):
    node.stop()  # which would call on the bridge itself
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        bridge = session("one", pid=os.getpid() if trouble == "recycled" else other.pid)
        if trouble == "recycled":
            age(bridge.descriptor, 86400)
        if trouble == "zombie":
            other.kill()
            wait_for(lambda: psutil.Process(other.pid).status() == psutil.STATUS_ZOMBIE, "a zombie")
        result = health(installed)
    if "processes" in [check["name"] for check in result["skipped_checks"]]:
        assert "TARGET_PYTHON" in os.environ  # only that interpreter lacks psutil
    else:
        assert trouble in result["sessions"][0]["detail"]
        assert bridge.requests == []


@pytest.mark.parametrize("state", ["disconnected", "absent"])
def test_an_entry_that_came_back_after_a_removal_is_drift(installed, state):
    stale = installed.settings.read_bytes()
    run(installed, state=state).succeeded()
    write(installed.settings, stale)
    assert health(installed)["status"] == "drifted"
    converge(installed, state=state)
    assert health(installed)["status"] == state


def test_half_a_surrogate_pair_spoils_no_result(installed, session):
    session("one", startedAt="\ud83d")
    assert health(installed, session_id="prime-agent:dkg-ui:one")["elected"]["started_at"] == "\ufffd"


def test_a_python_without_sqlite_fails_the_recall_check(installed, tmp_path):
    folder = write(tmp_path / "lib/_sqlite3.py", "raise ImportError('No module named _sqlite3')").parent
    hiding = f"import sys; sys.path.insert(0, {str(folder)!r}); sys.modules.pop('_sqlite3', None); exec(sys.argv[-1])"
    python = write(tmp_path / "python", f'#!/bin/sh\nexec {sys.executable} -c "{hiding}" "$@"\n', 0o755)
    write(installed.release / "python.path", f"{python}\n")
    result = health(installed)
    assert (set(result.failing), "FTS5" in result.failing["recall"]["detail"]) == ({"recall", "files"}, True)
