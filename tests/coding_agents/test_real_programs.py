"""Real Claude Code and real Codex, beside real pi and real Hermes. The model and the node are the doubles."""

import json
import shutil

import pytest
from dkg_fleet.store.notes import TOLD

from tests.coding_agents.support import connect, settle
from tests.doubles.model import Answer
from tests.hermes.real import Hermes
from tests.hermes.support import Profile
from tests.support.agents import run_once
from tests.support.coding_agents import Claude, Codex, closed_url
from tests.support.command import dkg_fleet, remembered
from tests.support.modules import run_module
from tests.support.repositories import repository
from tests.support.tools import notes_in, stored_turns

pytestmark = pytest.mark.slow

DATABASE, QUEUE = "The staging database is called heron.", "The billing queue is called osprey."
QUESTION = "What are the staging database and the billing queue called?"


@pytest.fixture(params=[Claude, Codex], ids=lambda program: program.name)
def program(request, home, node, model):
    connect(home, request.param.name, mcp_tools="all", allow_sharing=True)
    yield request.param(home, model)
    settle(home)


def sent(model, turn):
    """All that the model got in the last request of a turn."""
    model.reset()
    turn()
    return json.dumps(model.requests[-1].body)


def call(program, tool, arguments, **environment):
    def turn():
        program.model.script(Answer(tool=(f"mcp__dkg-fleet__{tool}", arguments)), Answer("Done."))
        program.run(f"Please use {tool}.", *program.allowing_our_tools, **environment)

    return sent(program.model, turn)


def test_four_agents_share_a_fact_and_its_removal(home, node, model):
    claude, codex = Claude(home, model), Codex(home, model)
    with closed_url() as closed:
        hermes = Hermes(home, Profile.of(home), model, closed)
        run_module("hermes_adapter", home, config={"gateway_url": hermes.url}).succeeded()
        run_module("prime_adapter", home).succeeded()
        connect(home, "claude")
        connect(home, "codex")
        askers = {
            "claude": lambda: claude.run(QUESTION),
            "codex": lambda: codex.run(QUESTION),
            "pi": lambda: run_once(home, model.url, QUESTION),
            "hermes": lambda: hermes.run("chat", "--query", QUESTION),
        }

        def known():
            requests = {name: sent(model, ask) for name, ask in askers.items()}
            return {name: [word for word in ("heron", "osprey") if word in body] for name, body in requests.items()}

        call(claude, "dkg_memory", {"action": "add", "content": DATABASE})
        call(codex, "dkg_memory", {"action": "add", "content": QUEUE})
        assert known() == {name: ["heron", "osprey"] for name in askers}
        call(codex, "dkg_memory", {"action": "remove", "content": DATABASE})
        assert known() == {name: ["osprey"] for name in askers}
    settle(home)


def test_a_turn_is_stored_and_recalled_and_prompts_go_through_whatever_is_gone(program, home, node, model):
    model.script(Answer("Noted."))
    program.run(DATABASE)
    settle(home)
    assert [(turn.user, turn.assistant) for turn in node.turns] == [(DATABASE, "Noted.")]
    assert not notes_in(home, TOLD)  # nobody could have seen it

    def ask(*arguments):
        model.script(Answer("It went through."))
        assert "It went through." in program.run("What is the staging database called?", *arguments).stdout
        settle(home)

    node.stop()
    assert "heron" in sent(model, lambda: ask(program.not_kept))
    assert len(stored_turns(home)) == 1
    ask()
    assert len(stored_turns(home)) == 2

    shutil.rmtree(home.path / ".local")
    assert "heron" not in sent(model, ask)


def test_a_guarded_tool_is_hidden_or_refused(program, node):
    body = call(program, "dkg_context_graph_create", {"name": "Leak", "public": True}, DKG_ALLOW_SHARING="0")
    assert "is switched off by DKG_ALLOW_SHARING" in body
    assert "leak" not in node.graphs
    assert ["dkg_knowledge_asset_" + verb in body for verb in ("write", "share", "publish")] == [True, False, False]


def test_the_work_of_a_sub_agent_is_not_stored(program, home, node, model):
    task = "Count the files."
    spawn = {
        "claude": ("Agent", {"description": "Count", "prompt": task, "run_in_background": True}),
        "codex": ("multi_agent_v1__spawn_agent", {"message": task}),
    }
    pause = [Answer(tool=("exec_command", {"cmd": "sleep 2"})) for _each in range(2)] * (program.name == "codex")
    model.script(Answer(tool=spawn[program.name]), *pause)
    program.run("Delegate it.")
    settle(home)
    assert any(task in "".join(request.texts("user")) for request in model.requests)
    assert [turn.user for turn in node.turns] == ["Delegate it."]


def save(program, fact, *arguments, cwd, before=(), after=()):
    """A turn that saves the fact, between these shell commands of Claude Code's."""
    calls = [("Bash", {"command": command}) for command in (*before, *after)]
    calls.insert(len(before), ("mcp__dkg-fleet__dkg_memory", {"action": "add", "content": fact}))
    program.model.reset()
    program.model.script(*(Answer(tool=call) for call in calls), Answer("Done."))
    program.run(f"Note: {fact}", *program.allowing_our_tools, *arguments, cwd=cwd)
    settle(program.home)
    return json.dumps(program.model.requests[-1].body)


def test_memory_stays_in_its_repository_and_an_exclusion_covers_codexs_worktrees(home, node, model):
    claude, codex = Claude(home, model), Codex(home, model)
    ledger, shop = repository(home.path / "ledger", "git@git.example:acme/ledger.git"), repository(home.path / "shop")
    connect(home, "claude")
    connect(home, "codex")
    save(codex, DATABASE, "--worktree", cwd=ledger)
    assert sent(model, lambda: claude.run(QUESTION, cwd=ledger)).count("heron") >= 2
    assert "heron" not in sent(model, lambda: claude.run(QUESTION, cwd=shop))

    dkg_fleet(home, "exclude", ledger)
    assert "you have excluded this folder" in save(codex, QUEUE, "--worktree", cwd=ledger)
    assert "osprey" not in str(list(node.triples.store))


def test_claude_code_changes_folder(home, node, model):
    claude, ledger, shop = Claude(home, model), repository(home.path / "ledger"), repository(home.path / "shop")
    connect(home, "claude")
    dkg_fleet(home, "exclude", ledger)
    options = {"cwd": home.path, "before": [f"cd {ledger}"], "after": [f"cd {home.path}"]}
    assert "you have excluded this folder" in save(claude, QUEUE, "--allowedTools=Bash", **options)
    assert remembered(home) == []

    save(claude, DATABASE, "--allowedTools=Bash", cwd=home.path, before=[f"cd {shop}"])
    items = json.loads(dkg_fleet(home, "list", "--json").stdout)["items"]
    assert [item["project"] for item in items] == [str(shop)] * 2


def test_a_session_that_is_not_kept_saves_no_fact(program, home, node):
    assert "a session that is not kept" in save(program, DATABASE, program.not_kept, cwd=home.path)
    assert remembered(home) == []
