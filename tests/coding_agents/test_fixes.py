"""A failure gets its fix, through the installed hooks."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.coding_agents.recalling import ERROR, fail, mend
from tests.coding_agents.support import settle
from tests.support.command import dkg_fleet
from tests.support.homes import ROOT, read_json
from tests.support.repositories import repository
from tests.support.tools import holds, items_in, stored_turns

FAILURES = read_json(ROOT / "tests/fixtures/failures/outputs.json")


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_failure_gets_its_fix_once_and_in_its_project_alone(session, home, name):
    mend(session())
    host = session(name)
    assert fail(host, "KeyError: 'ledger'") == ""
    (fix,) = items_in(fail(host, f"Traceback:\n{ERROR.format(6543)}"))
    assert (fix["mended_by"], fix["then_worked"], len(fix["date"])) == (["docker compose up -d db"], "pytest", 10)
    settle(home)
    assert fail(host, ERROR.format(6543)) == ""
    assert fail(session(name, repository(home.path / "other")), ERROR.format(6543)) == ""
    assert items_in(session(name).prompt(f"Why is this?\n{ERROR.format(1)}"))[0] == fix


def test_a_command_that_succeeds_gets_nothing_whatever_it_prints(session):
    mend(session())
    assert fail(session("codex"), ERROR.format(5432), code=0) == ""


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_failure_behind_a_pipe_is_learnt_and_answered(session, name):
    first, piped, (output, _other) = session(name), 'pytest -k "not slow" 2>&1|tail', FAILURES["pytest -v"]["outputs"]
    first.prompt("Run the tests")
    first.rows.run(piped, 0, output).run("make fixtures").run(piped, 0, output).run("make tenants")
    first.rows.run(piped, 0, "2 passed in 0.01s")
    first.stop()
    assert fail(session(name), output, 0, "cat old.log | tail") == ""
    assert items_in(fail(session(name), output, 0, piped))[0]["mended_by"] == ["make tenants"]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("make", "make: *** No rule to make target 'proto.h', needed by 'all'.  Stop."),
        ("pip install leftpad", "ERROR: No matching distribution found for leftpad"),
        ("pytest", "/usr/bin/python3: No module named pytest"),
        ("tsc", "bash: line 1: tsc: command not found"),
    ],
)
def test_the_hooks_quick_look_lets_a_hidden_failure_through(session, command, output):
    (first := session()).prompt("Get it to work")
    first.rows.run(command, 1, output).run("./mend").run(command)
    first.stop()
    assert "./mend" in fail(session(), output, 0, f"{command} 2>&1 | tail")


@pytest.mark.slow
@pytest.mark.parametrize("tool", FAILURES)
def test_a_real_error_gets_its_fix_and_another_of_the_same_tool_does_not(session, tool):
    first, command, (output, other) = session(), FAILURES[tool]["command"], FAILURES[tool]["outputs"]
    first.prompt("Get it to work")
    first.rows.run(command, 1, output).run("./mend").run(command)
    first.stop()
    assert fail(session(), other, command=command) == ""
    assert "./mend" in fail(session(), output.replace("/dev/shop/", "/dev/shop-hotfix/"), command=command)
    assert "then_worked" in session().prompt(f"It is back:\n{output}")


@pytest.mark.parametrize("cut", [str, lambda line: f"{line[:77]}..."], ids=["by us", "by the tool"])
def test_an_error_that_was_cut_short_gets_its_fix(session, cut):
    first, error = session(), f"OperationalError: {'the ledger database refused this connection; ' * 9}"
    first.prompt("Run the tests")
    first.rows.run("pytest", 1, cut(error)).run("./mend").run("pytest")
    first.stop()
    assert "./mend" in fail(session(), error)


def test_a_fix_has_the_words_of_each_of_its_turns_and_goes_from_what_was_given_with_any(session, home):
    first = session()
    first.prompt("Run the tests")
    first.rows.run("pytest", 1, ERROR.format(1)).run("docker start quagga")
    first.stop("The database was not running.")
    first.prompt("Make the logo blue")
    first.rows.run("pytest")
    first.stop("The logo is blue now.")
    assert "The database was not running." in items_in(fail(session(), ERROR.format(2)))[0]["agent_said"]
    settle(home)
    dkg_fleet(home, "forget", *(turn.id for turn in stored_turns(home) if turn.text == "Run the tests"), "--yes")
    assert not holds(home.store.parent, "quagga")


@pytest.mark.parametrize(
    "error",
    [
        "IndexError: list index out of range",
        "TypeError: 'NoneType' object is not subscriptable",
        "FileNotFoundError: [Errno 2] No such file or directory: '/tmp/ledger.csv'",
        "panic: runtime error: invalid memory address or nil pointer dereference",
    ],
)
def test_a_stock_error_gets_only_the_fix_of_the_same_program_or_test(session, error):
    def in_a_test(name):
        return f"E   {error}\nFAILED tests/test_{name}.py::test_total - {error}"

    (first := session()).prompt("Get it to work")
    first.rows.run("./dump", 1, error).run("./mend-dump").run("./dump")
    first.rows.run("pytest", 1, in_a_test("ledger")).run("./mend-ledger").run("pytest")
    first.stop()
    assert fail(session(), error, command="./invite") == fail(session(), in_a_test("logo")) == ""
    assert "./mend-dump" in fail(session(), error, command="cd api && ../dump --verbose")
    assert "./mend-dump" in session().prompt(f"It is back:\n{error}")
    assert "./mend-ledger" in fail(session(), in_a_test("ledger"), command="pytest -x")


PLAY = "- {hosts: localhost, gather_facts: false, tasks: [%s]}"
ROLE = "mkdir -p role/tasks && echo '- debug:' >role/tasks/main.yml"
SYNC = "git clone -q . ../up && git -C ../up checkout -q --detach && git remote add up ../up && git branch -M main"
AHEAD = "cd ../up && git checkout -qB main && echo theirs >api/main.py && git commit -qam Theirs && git checkout -qd"
PIPED = {
    "a failed task": (
        f"echo '{PLAY % '{command: cat ledger}'}' >play.yml",
        "ansible-playbook play.yml",
        "touch ledger",
    ),
    "a missing role": (
        f"echo '{PLAY % '{import_role: {name: ledger}}'}' >play.yml && {ROLE}",
        "ansible-playbook play.yml",
        "mv role ledger",
    ),
    "a rejected push": (f"{SYNC} && {AHEAD}", "git push up HEAD:main", "git pull -q up main"),
    "a pull over changes": (
        f"{SYNC} && echo mine >api/main.py && {AHEAD}",
        "git pull --ff-only up main",
        "git restore api",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(("setup", "command", "remedy"), PIPED.values(), ids=PIPED)
def test_the_real_git_and_ansible_teach_a_fix_from_behind_a_pipe(session, home, shop, setup, command, remedy):
    def run(line):
        names = {f"GIT_{who}_{what}": "dev" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        environment = home.environ(**names, PATH=f"{Path(sys.executable).parent}:{os.defpath}", LC_ALL="C.UTF-8")
        return subprocess.run(line, shell=True, cwd=shop, env=environment, check=True, capture_output=True, text=True)

    run(setup)
    (first := session()).prompt("Get it to work")
    piped = f"{command} 2>&1 | tail -20"
    steps = [(line, 0, run(line).stdout) for line in (piped, "touch in-vain", piped, remedy, piped)]
    for step in steps:
        first.rows.run(*step)
    first.stop()
    assert items_in(fail(session(), steps[0][2], 0, piped))[0]["mended_by"] == [remedy]
    assert fail(session(), steps[-1][2], 0, piped) == ""
