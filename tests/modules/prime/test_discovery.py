"""The modules' side of tests/vectors/discovery.json, which the extension passes too."""

import os
import subprocess

import pytest

from tests.support.crashes import age
from tests.support.homes import ROOT, read_json, write
from tests.support.prime import health, run

VECTORS = read_json(ROOT / "tests/vectors/discovery.json")


def vectors(kind):
    return pytest.mark.parametrize("vector", VECTORS[kind], ids=lambda vector: vector["name"])


@pytest.fixture
def tokenless(home):
    """With no token, health contacts none of the vectors' addresses."""
    run(home).succeeded()
    return home


@pytest.fixture
def dead_pid():
    with subprocess.Popen(["true"]) as process:
        return process.pid


@vectors("validity")
def test_validity(home, vector):
    fields = {**VECTORS["base"], **vector.get("set", {})}
    write(home.sessions / "one.json", {key: fields[key] for key in fields if key not in vector.get("remove", ())})
    assert len(health(home)["sessions"]) == vector["valid"]


def test_a_torn_or_foreign_file_spoils_nothing_else(installed, session):
    session("one")
    files = [write(installed.sessions / f"{number}.json", text) for number, text in enumerate(VECTORS["malformed"])]
    (installed.sessions / "folder.json").mkdir()
    for path in files:
        age(path, 60)
    result = health(installed, prune=True)
    assert (result["status"], result["changed"], len(result["sessions"])) == ("ready", False, 1)


@vectors("pruning")
def test_pruning(tokenless, dead_pid, vector):
    pid = {"alive": os.getpid(), "dead": dead_pid}.get(vector["pid"], vector["pid"])
    # A live process is never older than its descriptor.
    fields = {**VECTORS["base"], "pid": pid, "lastActiveAt": "2999-01-01T00:00:00.000Z"}
    path = write(tokenless.sessions / "one.json", fields)
    age(path, vector["ageSeconds"])
    assert any(session["alive"] for session in health(tokenless)["sessions"]) == vector["alive"]
    assert health(tokenless, prune=True, check=True)["changed"] == vector["pruned"]
    assert path.exists()
    assert health(tokenless, prune=True)["changed"] == vector["pruned"] != path.exists()


@vectors("election")
def test_election(tokenless, vector):
    for fields in vector["sessions"]:
        base = {key: value for key, value in VECTORS["base"].items() if key != "lastActiveAt"}
        write(tokenless.sessions / f"{fields['sessionId']}.json", {**base, "pid": os.getpid(), **fields})
    result = health(tokenless)
    assert [session["session_id"] for session in result["sessions"]] == vector["order"]
    assert result["elected"] == result["sessions"][0]
