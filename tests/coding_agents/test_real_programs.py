"""The real agents. The model and the node are the doubles."""

import contextlib
import json

import pytest
from dkg_fleet.store.notes import TOLD

from plugins.module_utils._agents.table import AGENTS
from tests.coding_agents.support import connect, settle
from tests.doubles.model import Answer
from tests.support.coding_agents import PROGRAMS, Claude, Codex, any_agent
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
        program.model.script(Answer(tool=(program.tool_prefix + tool, arguments)), Answer("Done."))
        program.run(f"Please use {tool}.", *program.allowing_our_tools, **environment)

    return sent(program.model, turn)


def test_what_one_agent_learns_is_recalled_in_all_and_a_removal_holds_in_all(home, model):
    facts = {"claude": "heron", "codex": "osprey", "gemini": "plover", "copilot": "curlew", "opencode": "dunlin"}
    with contextlib.ExitStack() as stack:
        programs = {name: stack.enter_context(any_agent(name, home, model)) for name in AGENTS}
        for name, word in facts.items():
            call(programs[name], "dkg_memory", {"action": "add", "content": f"A staging database is called {word}."})
        assert len(remembered(home, "--kind=fact")) == len(facts)
        call(programs["gemini"], "dkg_memory", {"action": "remove", "content": "A staging database is called heron."})
        for name, program in programs.items():
            body = program.ask("What are the staging databases called?")
            assert [word for word in facts.values() if word in body] == list(facts.values())[1:], name
    settle(home)


@pytest.mark.parametrize("name", ["gemini", "copilot", "opencode"])
def test_past_and_live_turns_are_stored_once_unless_paused_and_prompts_go_through_without_us(name, home, model):
    program, shop = PROGRAMS[name](home, model), repository(home.path / "shop")
    program.ask(DATABASE, Answer("Noted."), cwd=shop)
    run_module("dkg_adapter", home, agents=[name], config={"use_node": False}).succeeded()
    assert "imported 1 turn(s)" in dkg_fleet(home, "import", "--history", "--yes").stdout
    assert "heron" in program.ask(QUESTION, program.shell("echo quagga"), Answer("It is heron."), cwd=shop)
    settle(home)
    assert not notes_in(home, TOLD)  # nobody could have seen it

    dkg_fleet(home, "pause")
    program.ask(QUEUE, cwd=shop)
    settle(home)
    dkg_fleet(home, "resume")
    dkg_fleet(home, "import", "--history", "--yes")
    turns = [(turn.text, turn.reply) for turn in stored_turns(home)]
    assert turns == [(DATABASE, "Noted."), (QUESTION, "It is heron.")]

    for ours in ("bin/dkg-fleet", "share/dkg-fleet/current"):
        (home.path / ".local" / ours).unlink()
    body = program.ask(QUESTION, cwd=shop)
    assert (QUESTION in body, "heron" in body) == (True, False)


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

    (home.path / ".local").rename(home.path / "gone")
    assert "heron" not in sent(model, ask)


def test_a_guarded_tool_is_hidden_or_refused(program, node):
    body = call(program, "dkg_context_graph_create", {"name": "Leak", "public": True}, DKG_ALLOW_SHARING="0")
    assert "is switched off by DKG_ALLOW_SHARING" in body
    assert "leak" not in node.graphs
    assert ["dkg_knowledge_asset_" + verb in body for verb in ("write", "share", "publish")] == [True, False, False]


def test_the_talk_of_a_sub_agent_is_not_stored(program, home, node, model):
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
