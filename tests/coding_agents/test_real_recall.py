"""One real agent continues another's work, and gets its fix at the failure. The model is the double."""

import contextlib
import json
import re
import sqlite3
import subprocess
from itertools import pairwise

import pytest
from dkg_fleet.store.notes import UNENDED

from plugins.module_utils._agents.table import AGENTS
from tests.coding_agents.delegating import REPORT, SPAWN, TASK
from tests.coding_agents.support import settle
from tests.doubles.model import Answer
from tests.support.coding_agents import PROGRAMS, any_agent
from tests.support.command import dkg_fleet
from tests.support.homes import write
from tests.support.repositories import repository
from tests.support.tools import notes_in

pytestmark = pytest.mark.slow

FACT = "The staging database is called heron."
SCRIPT = "test -e ready || { echo 'Error: the flux capacitor is not primed' >&2; exit 3; }\n"


@pytest.mark.parametrize(("first", "second"), list(pairwise([*AGENTS, "prime"])))
def test_an_agent_continues_anothers_work_and_gets_its_fix(first, second, home, model):
    shop = repository(home.path / "shop")
    write(shop / "check.sh", SCRIPT)
    write(shop / "Makefile", "check:\n\tsh check.sh\n")
    with any_agent(first, home, model) as one, any_agent(second, home, model) as other:
        steps = map(one.shell, ("sh check.sh", "touch ready", "sh check.sh"))
        one.ask("Make the check pass", *steps, Answer("It passes. Still to do: the backfill job."), cwd=shop)
        settle(home)
        (shop / "ready").unlink()
        for command in ("sh check.sh", "make 2>&1 | tail -5", "make\necho over"):
            other.ask("Carry on, please", other.shell(command), Answer("Done."), cwd=shop)
            settle(home)
            before, after = (json.dumps(request.body) for request in (model.requests[0], model.requests[-1]))
            assert ("Still to do: the backfill job." in before, "touch ready" in before) == (True, False)
            assert "touch ready" in after


@pytest.mark.parametrize("name", [*PROGRAMS, "hermes"])
def test_a_sub_agent_gets_the_fix_and_so_does_its_parent_afterwards(name, home, model):
    write((shop := repository(home.path / "shop")) / "check.sh", SCRIPT)
    with any_agent(name, home, model) as agent:
        agent.ask("Make the check pass", *map(agent.shell, ("sh check.sh", "touch ready", "sh check.sh")), cwd=shop)
        settle(home)
        (shop / "ready").unlink()
        work, report, own = (
            agent.shell("sh check.sh"),
            REPORT.get(name, Answer("It fails.")),
            agent.shell("sh check.sh"),
        )
        if name in ("codex", "hermes"):  # whose parent goes on beside it
            work.for_prompt = report.for_prompt = TASK
            own.for_prompt, own.hold, report.then = "Delegate it", True, own.release
        agent.ask("Delegate it", Answer(tool=SPAWN[name]), work, report, own, Answer("Over."), cwd=shop)
    bodies = {TASK in "".join(one.texts("user")): json.dumps(one.body) for one in model.requests}
    assert [body.count("mended_by") for body in bodies.values()] == [1, 1]


def test_an_opencode_sub_agent_that_is_taken_up_after_a_restart_gets_no_digest(home, model):
    shop, (tool, arguments) = repository(home.path / "shop"), SPAWN["opencode"]
    with any_agent("opencode", home, model) as agent:
        dkg_fleet(home, "add", FACT, cwd=shop)
        answer = agent.ask("Delegate it", Answer(tool=(tool, arguments)), Answer("Half done."), cwd=shop)
        model.reset()
        model.script(Answer(tool=(tool, {**arguments, "task_id": re.findall(r"ses_\w+", answer)[-1]})))
        agent.run("Have it finish", "--continue", cwd=shop)
    assert [text in json.dumps(model.requests[1].body) for text in ("Half done.", FACT)] == [True, False]


@pytest.mark.parametrize(("name", "resuming"), [("gemini", "--resume=latest"), ("copilot", "--continue")])
def test_a_host_that_drops_the_digest_from_a_resumed_session_gets_it_again(name, resuming, home, model):
    shop = repository(home.path / "shop")
    with any_agent(name, home, model) as agent:
        dkg_fleet(home, "add", FACT, cwd=shop)
        for options in ((), (resuming,)):
            model.script(Answer("Hello."))
            agent.run("Good morning", *options, cwd=shop)
            settle(home)
            assert json.dumps(model.requests[-1].body).count(FACT) == 1


def test_opencode_gets_the_digest_again_after_a_compaction_within_a_turn(home, model):
    shop, overflow = repository(home.path / "shop"), Answer(status=400, error="prompt is too long: 9 tokens > 1")
    with any_agent("opencode", home, model) as agent:
        dkg_fleet(home, "add", FACT, cwd=shop)
        model.script(agent.shell("true"), overflow, agent.shell("true"), Answer("Done."))
        with contextlib.suppress(AssertionError):  # it exits with 1 after any error
            agent.run("Tidy up", cwd=shop)
    assert [json.dumps(request.body).count(FACT) for request in model.requests] == [1, 1, 0, 1]


@pytest.mark.parametrize("name", ["claude", "codex", "copilot", "opencode", "hermes"])
def test_a_turn_that_the_models_error_cut_off_is_in_the_next_digest(name, home, model):
    shop = repository(home.path / "shop")
    with any_agent(name, home, model) as agent, any_agent("prime", home, model) as other:
        model.script(agent.shell("touch a.sql"), *(Answer(status=400, error="Usage limit") for _try in range(8)))
        with contextlib.suppress(AssertionError, subprocess.CalledProcessError):  # some exit with 1
            agent.run("Migrate the invoices table", *agent.allowing_commands, cwd=shop)
        settle(home)
        other.ask("Good morning", Answer("Hello."), cwd=shop)
        settle(home)
    assert "Migrate the invoices table" in json.dumps(model.requests[0].body)


def test_a_turn_in_which_opencode_was_killed_is_in_a_later_digest(home, model):
    shop = repository(home.path / "shop")
    with any_agent("opencode", home, model) as agent:
        model.script(agent.shell("touch a.sql"), agent.shell("kill -KILL $PPID"))
        with pytest.raises(AssertionError):
            agent.run("Migrate the invoices table", cwd=shop)
        settle(home)
        assert "Migrate the invoices table" not in agent.ask("Good morning", Answer("Hello."), cwd=shop)
        with contextlib.closing(sqlite3.connect(home.path / ".local/share/opencode/opencode.db")) as database, database:
            database.execute("UPDATE message SET time_created = time_created - 3600000")
        assert "Migrate the invoices table" in agent.ask("Good evening", Answer("Hello."), cwd=shop)
        settle(home)
    assert notes_in(home, UNENDED) == {}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_full_page_of_memory_get_reaches_the_model_whole(name, home, model):
    rules = [f"\u53f0\u5e33{number:04}." for number in range(2000)]
    with any_agent(name, home, model) as agent:
        dkg_fleet(home, "add", "--everywhere", " ".join(rules))
        (fact,) = json.loads(dkg_fleet(home, "list", "--json").stdout)["items"]
        model.script(Answer(tool=(f"{agent.tool_prefix}memory_get", {"id": fact["id"]})), Answer("Read."))
        agent.run("Good morning", *agent.allowing_our_tools)
    request = json.dumps(model.requests[-1].body, ensure_ascii=False)
    assert [rule for rule in rules[:600] if rule not in request] == []
