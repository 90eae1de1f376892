"""Who is shown what, and what is stored, in the real Hermes. Each test follows one process a long way."""

import itertools
import json
import re
import time

import pytest
from dkg_fleet.store.database import store_of
from dkg_fleet.store.entries import FACT
from dkg_fleet.store.places import facts_place

from tests.doubles.model import Answer
from tests.hermes.real import Hermes, offered, tool_results
from tests.hermes.support import Profile, converge
from tests.support.agents import wait_for
from tests.support.command import dkg_fleet
from tests.support.homes import ROOT, read_json, write
from tests.support.tools import Tools, holds, stored_turns
from tests.support.transcripts import HermesRows
from tests.support.vectors import joined

pytestmark = pytest.mark.slow

SALARY = "Ada's salary is 91,000 euros."
QUESTION = "What is Ada's salary?"
PUBLISH = "dkg_knowledge_asset_publish"
PROMPT = "\u276f"
NODE_UI = "This conversation is coming from the DKG Node UI Hermes integration.\nUse the DKG tools normally."


def configure(profile, **keys):
    write(profile.config, {**read_json(profile.config), **keys})


def facts_of(profile, **place):
    settings = Tools(profile.config).settings.replace(**place)
    facts = store_of(settings.account).read(
        lambda tables: list(tables.newest(FACT, facts_place(settings.memory_asset)))
    )
    return sorted(fact.text for fact in facts)


def has_our_tools(request):
    return any(name.startswith("dkg_") or name == "memory_search" for name in offered(request))


def is_kept_out(request):
    return not has_our_tools(request) and not re.search("91,000|DKG memory", json.dumps(request.body["messages"]))


def stored_through(node, last):
    """The prompts on the node, once this one has arrived."""

    def prompts():
        found = [turn.user for turn in node.turns]
        return last in found and found

    return wait_for(prompts, f"the turn {last!r}")


def call_tools(hermes, model, *calls, session, **options):
    model.script(*(Answer(tool=call) for call in calls), Answer("Done"))
    hermes.ask(session, session, **options)
    return [json.loads(re.search(r"\{.*\}", text, re.S)[0]) for text in model.requests[-1].texts("tool")]


def test_a_shared_gateway_with_bots(home, profile, node, model, hermes, closed_url):
    work = Hermes(home, Profile.of(home, "work"), model, closed_url)
    for each in (hermes, work):
        each.add_bot()
    profile.rewrite_as_hermes_does(gateway={"multiplex_profiles": True})
    converge(home, config={"gateway_url": hermes.url, "allow_direct_publish": True})
    converge(home, profile="work", config={"allow_direct_publish": True})
    write(work.profile.env, "DKG_MEMORY_ASSERTION=work-facts\nDKG_ALLOW_DIRECT_PUBLISH=0\n")
    write(profile.env, profile.env.read_text() + "DKG_CONTEXT_GRAPH=private\n")

    with hermes.gateway():
        each_profile_goes_by_its_own_files(hermes, work, node, model)
        only_an_owners_direct_chat_has_memory(hermes, work, node, model)
        a_turn_from_the_nodes_ui_is_left_to_the_node(hermes, node)
        closed_guards_refuse(hermes, node, model)
        secrets_are_masked(hermes, node, model)
        hermes_own_tool_touches_one_fact(hermes, node, model)
        nothing_waits_behind_a_bad_write(hermes, node, model)
        a_node_that_hangs_holds_nothing_up(hermes, node, model)


def each_profile_goes_by_its_own_files(hermes, work, node, model):
    call_tools(hermes, model, ("dkg_memory", {"action": "add", "content": SALARY}), session="default")
    assert PUBLISH in offered(model.requests[-1])

    add = ("dkg_memory", {"action": "add", "content": "Work starts at nine."})
    call_tools(hermes, model, add, session="work", prefix="/p/work")
    system = model.requests[-1].texts("system")[0]
    assert (PUBLISH in offered(model.requests[-1]), SALARY in system) == (False, False)
    assert facts_of(hermes.profile, context_graph="private") == [SALARY]
    assert facts_of(work.profile, memory_assertion="work-facts") == ["Work starts at nine."]
    assert stored_through(node, "work") == ["default", "work"]


def only_an_owners_direct_chat_has_memory(hermes, work, node, model):
    note = ("memory", {"action": "add", "content": "A stranger's note."})
    model.script(Answer(tool=("memory_search", {"query": "salary"})), Answer(tool=note), Answer("No"))
    hermes.chat("1001", "dm", f"I am moving to Oslo. {QUESTION}")
    assert is_kept_out(model.requests[-1])
    hermes.chat("2002", "group", f"Who is moving? {QUESTION}")
    assert is_kept_out(model.requests[-1])
    assert "Oslo" not in json.dumps(model.requests[-1].body)

    configure(hermes.profile, chat_owners=["testchat:1001", "telegram:2002", "testchat:3003"])
    hermes.chat("1001", "dm", "/new")
    hermes.chat("1001", "dm", "/approve")
    hermes.chat("1001", "dm", QUESTION, reply_to_message_id="1", reply_to_text="Somebody else's words")
    assert (has_our_tools(model.requests[-1]), json.dumps(model.requests[-1].body).count(SALARY)) == (True, 1)
    for bot, user, chat_type in [(hermes, "1001", "group"), (hermes, "2002", "dm"), (work, "3003", "dm")]:
        bot.chat(user, chat_type, f"{user} asks in a {chat_type}: {QUESTION}")
        assert model.requests[-1].prompt.startswith(f"{user} asks")
        assert is_kept_out(model.requests[-1])

    # The owner's agent still has the tools when the listing is withdrawn.
    configure(hermes.profile, chat_owners=[])
    model.script(Answer(tool=("memory_search", {"query": "salary"})), Answer("No"))
    hermes.chat("1001", "dm", "Search again")
    assert "91,000" not in model.requests[-1].texts("tool")[-1]
    hermes.ask("After the chats", "api")
    assert stored_through(node, "After the chats")[2:] == [QUESTION, "After the chats"]
    assert not [request for request in node.requests if "stranger" in str(request.body)]


def a_turn_from_the_nodes_ui_is_left_to_the_node(hermes, node):
    hermes.ask("From the UI", "ui", system=NODE_UI)
    hermes.ask("From a script", "script", system="Be brief.")
    assert "From the UI" not in stored_through(node, "From a script")


def closed_guards_refuse(hermes, node, model):
    configure(hermes.profile, allow_sharing=False, allow_messaging=False)
    (result,) = call_tools(hermes, model, ("dkg_context_graph_create", {"name": "open", "public": True}), session="g")
    assert "not allowed" in result["error"]
    assert not {"dkg_send_message", "dkg_knowledge_asset_share"} & offered(model.requests[-1])
    assert "open" not in node.graphs


def secrets_are_masked(hermes, node, model):
    cases = read_json(ROOT / "tests" / "vectors" / "masking.json")["cases"]
    # A key block that is cut off takes the rest of its text with it.
    cases.sort(key=lambda case: "BEGIN" in joined(case["text"]) and "END" not in joined(case["text"]))
    text, expected = ("\n\nNext.\n\n".join(joined(case[key]) for case in cases) for key in ("text", "masked"))
    for known in (secret for case in cases for secret in case.get("secrets", ())):
        text = text.replace(known, node.token)
    fact = ("dkg_memory", {"action": "add", "content": f"The node takes {node.token}"})
    model.script(Answer(tool=fact), Answer(text))
    hermes.ask(text, "secrets")
    assert "masked" in tool_results(model.requests[-1])[0]
    wait_for(lambda: node.turns[-1].session_id.endswith(":secrets"), "the turn")
    # Hermes itself takes some secrets out of the answer that it keeps.
    assert (node.turns[-1].user, "a [masked] b [masked]" in node.turns[-1].assistant) == (expected.strip(), True)
    assert node.token not in node.held()


def hermes_own_tool_touches_one_fact(hermes, node, model):
    before = facts_of(hermes.profile, context_graph="private")
    others = ["The platform team owns the ledger.", "The shop sells tea."]
    adds = [("dkg_memory", {"action": "add", "content": text}) for text in others]
    own = [{"action": "add", "content": text} for text in ("Ada drinks tea.", "Ada rides a bike.", "Ada has a cat.")]
    call_tools(hermes, model, *adds, ("memory", {"operations": own}), session="adding")
    edits = [{"action": "remove", "old_text": "tea"}, {"action": "replace", "old_text": "bik", "content": "Ada walks."}]
    forget = ("dkg_memory", {"action": "remove", "content": "Ada has a cat."})
    results = call_tools(hermes, model, *(("memory", edit) for edit in edits), forget, session="editing")
    assert "memories/MEMORY.md" in results[-1]["still_in"]
    stored_through(node, "editing")
    assert facts_of(hermes.profile, context_graph="private") == sorted([*before, *others, "Ada walks."])


def nothing_waits_behind_a_bad_write(hermes, node, model):
    node.stop(clean=False)
    fact = ("dkg_memory", {"action": "add", "content": "many words " * 5700})
    (result,) = call_tools(hermes, model, fact, session="A long fact")
    assert "over the node's limit" in result["error"]

    node.start()
    prompts = ["One", "Two", "Three"]
    for prompt in prompts:
        hermes.ask(prompt, "afterwards")
    assert stored_through(node, "Three")[-4:] == ["A long fact", *prompts]


def a_node_that_hangs_holds_nothing_up(hermes, node, model):
    node.inject("/api/*", delay=3600)
    fact = ("dkg_memory", {"action": "add", "content": f"It still takes {node.token}"})
    (result,) = call_tools(hermes, model, fact, session="hanging")
    assert (result["success"], "masked" in result) == (True, True)
    wait_for(lambda: stored_turns(hermes.home)[-1].text == "hanging", "the turn on disk")
    assert not holds(hermes.home.store.parent, node.token)


def test_tools_only_keeps_the_same_audience(home, profile, node, model, hermes):
    hermes.add_bot()
    converge(home, config={"memory_mode": "tools-only", "gateway_url": hermes.url})
    configure(profile, chat_owners=["testchat:1001"])
    add = Answer(tool=("dkg_memory", {"action": "add", "content": SALARY}))
    search = ("memory_search", {"query": "salary"})
    with hermes.gateway():
        model.script(add, Answer("Ok"))
        hermes.chat("1001", "dm", "Keep this")
        assert tool_results(model.requests[-1])[0]["success"]
        for user, chat_type in [("2002", "dm"), ("1001", "group")]:
            model.script(Answer(tool=search), Answer("No"))
            hermes.chat(user, chat_type, QUESTION)
            assert is_kept_out(model.requests[-1])
            assert "cannot be used from this chat" in tool_results(model.requests[-1])[0]["error"]

        node.stop()
        model.script(Answer(tool=("dkg_memory", {"action": "add", "content": "Work starts at nine."})), Answer("Ok"))
        hermes.chat("1001", "dm", "Keep this too")
        assert tool_results(model.requests[-1])[-1]["success"]
        node.start()
        wait_for(lambda: "Work starts at nine." in node.held(), "the fact")

    # Scheduled jobs: one that delivers nowhere may read, and one that delivers to a chat gets nothing.
    model.script(Answer(tool=search), add, Answer("Ok"), Answer(tool=search), Answer("No"))
    hermes.python(
        "from cron.scheduler import run_job\n"
        "for deliver in ('local', 'testchat:room'):\n"
        "    run_job({'id': deliver[:5], 'name': 'job', 'prompt': 'Report', 'deliver': deliver})"
    )
    found, refused = tool_results(model.requests[-3])
    assert (SALARY in json.dumps(found), "scheduled job" in refused["error"]) == (True, True)
    assert is_kept_out(model.requests[-1])


def test_only_the_primary_context_stores_and_unknown_platforms_are_chats(home, profile, node, hermes):
    """Hermes 0.19 starts no such provider itself, so its manager is given what later releases give."""
    converge(home, config={"gateway_url": hermes.url})
    configure(profile, chat_owners=["slack:U1"])
    slack = {"platform": "slack", "user_id": "U1", "chat_type": "dm"}
    sessions = {
        "cron": {"platform": "cron"},
        "flush": {"platform": "cli", "agent_context": "flush"},
        "unknown": {"platform": "brand-new"},
        "several": {**slack, "chat_id": "G1"},
        "two": {**slack, "chat_id": "D1"},
        "tui": {"platform": "tui", "agent_context": "primary"},
    }
    seconds = itertools.count(time.time() - 60)  # turns of one millisecond have no order on the node
    for name in sessions:
        HermesRows(profile.path, name, seconds.__next__).turn(name)
    with_tools = hermes.python(
        "from agent.memory_manager import MemoryManager\n"
        "from plugins.memory import load_memory_provider\n"
        f"for name, told in {sessions}.items():\n"
        "    manager = MemoryManager()\n"
        "    manager.add_provider(load_memory_provider('dkg'))\n"
        "    manager.initialize_all(name, **told)\n"
        "    manager.on_memory_write('add', 'user', f'Noted by {name}')\n"
        "    manager.sync_all(name, 'Ok')\n"
        "    print(name * bool(manager.get_all_tool_schemas()))\n"
        "    manager.shutdown_all()"
    )
    assert with_tools.split() == ["cron", "flush", "two", "tui"]
    assert hermes.run("dkg", "sync").returncode == 0
    assert [turn.user for turn in node.turns] == ["two", "tui"]
    assert facts_of(profile) == ["Noted by tui", "Noted by two"]


def test_at_the_developers_terminal(home, profile, node, model, hermes):
    converge(home, config={"gateway_url": hermes.url})
    project = write(home.path / "shop" / "notes.txt", "The text of an attached file.").parent
    (project / ".git").mkdir()
    write(
        profile.path / "skills" / "tidy" / "SKILL.md", "---\nname: tidy\ndescription: Tidy.\n---\n" + "Be neat. " * 350
    )

    def turn(terminal, line, *answers):
        model.script(*answers, Answer(marker := f"Finished{len(model.requests)}"))
        terminal.enter(line)
        wait_for(lambda: re.search(f"{marker}.*{PROMPT} (?!msg)", terminal.shown, re.S), "the next prompt")

    with hermes.terminal("chat", cwd=project) as terminal:
        wait_for(lambda: PROMPT in terminal.shown, "the prompt")
        turn(terminal, "/tidy the invoice parser")
        assert "Be neat." in model.requests[-1].prompt
        assert terminal.shown.count("`hermes dkg pause` stops that") == 1
        turn(terminal, "Read @file:notes.txt closely", Answer(tool=("memory", {"action": "add", "content": "Old."})))
        assert "attached file" in model.requests[-1].prompt
        assert stored_through(node, "Read closely") == ["the invoice parser", "Read closely"]
        assert any(f'"{project}' in str(request.body) for request in node.requests)

        assert "paused" in hermes.run("dkg", "pause").stdout
        turn(
            terminal,
            "During the pause",
            Answer(tool=("memory", {"action": "replace", "old_text": "ld", "content": "New."})),
        )
        assert hermes.run("dkg", "resume").returncode == 0

        node.inject("*/wm/write", 400, holding="is refused")
        turn(terminal, "This one is refused")
        wait_for(lambda: "refused 1" in dkg_fleet(home, "status").stdout, "the rejection")
        turn(terminal, "The last words")
        assert terminal.shown.count("The node refused 1 write(s)") == terminal.shown.count("stops that") == 1
        assert stored_through(node, "The last words")[2:] == ["The last words"]
        assert facts_of(profile) == []

    status = hermes.run("dkg", "status")
    assert (status.returncode, "refused 1" in status.stdout, "0 waiting" in status.stdout) == (1, True, True)
