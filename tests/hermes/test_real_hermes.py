"""The plugin inside the real Hermes. Starting it is slow, so each test follows one profile a long way."""

import re
from itertools import pairwise

import pytest

from tests.doubles.model import Answer
from tests.hermes.real import Hermes, fetch, offered, tool_results
from tests.hermes.support import UPSTREAM, Profile, converge, health, run
from tests.support.agents import wait_for
from tests.support.homes import read_json, write
from tests.support.modules import run_module
from tests.support.playbooks import Controller
from tests.support.tools import Tools, stored_turns

pytestmark = pytest.mark.slow

FACT = "The ledger service deploys on Thursdays."
QUESTION = "When does the ledger service deploy?"
PUBLISH = "dkg_knowledge_asset_publish"


def wait_for_turns(node, count):
    wait_for(lambda: len(node.turns) >= count, f"{count} stored turns")
    assert len(node.turns) == count


def test_from_the_role_through_the_gateway_to_removal(home, profile, node, model, hermes, tmp_path):
    controller = Controller(tmp_path / "controller").add_host("laptop", home)
    controller.playbook("dkg.fleet.hermes", hermes_adapter_gateway_url=hermes.url).succeeded()
    run_module("prime_adapter", home).succeeded()

    with hermes.gateway():
        assert health(home)["status"] == "ready"
        assert fetch(f"{hermes.url}/v1/models", headers={"Authorization": "Bearer wrong"})[0] == 401

        model.script(
            Answer(tool=("dkg_status", {})),
            Answer(tool=("dkg_memory", {"action": "add", "content": FACT})),
            Answer("Ok"),
        )
        write(home.dkg_home / "auth.token", f"{node.token}\n{node.token}-second\nand-a-third-made-up-one\n")
        prompt = f"Keep this. Mine are {node.token}, {node.token}-second, and-a-third-made-up-one"
        assert hermes.ask(prompt, "first") == "Ok"
        status, saved = tool_results(model.requests[-1])
        assert (status["peerId"], saved["success"]) == (node.peer_id, True)
        assert "Memory provider 'dkg' registered (26 tools)" in hermes.log
        assert "dkg-node: Lasting memory" in model.requests[0].texts("system")[0]
        wait_for_turns(node, 1)
        assert node.turns[0].user == "Keep this. Mine are [masked], [masked], [masked]"

        # In another session, and for Prime Agent.
        hermes.ask(QUESTION, "second")
        assert FACT not in model.requests[-1].prompt, "nothing is shown twice"
        assert FACT in model.requests[-1].texts("system")[0]
        assert {"fact": FACT} in Tools(home.config).recall(QUESTION)

        first = len(model.requests) - 1

        # The same words again are another turn. One that fails is none.
        model.script(Answer("Same"), Answer("Same"), Answer(status=400, error="Refused"))
        Tools(home.config).dkg_memory("add", content="Grace owns the refund job.")
        for _ in range(3):
            hermes.ask("Who owns the refund job?", "second")
        wait_for_turns(node, 4)

        # Each request starts with the whole of the one before, so the model provider's cache holds.
        requests = [request.body["messages"] for request in model.requests[first : first + 3]]
        assert [later[: len(earlier)] for earlier, later in pairwise(requests)] == requests[:-1]
        assert str(model.requests[first + 2].texts("user")).count("Grace owns the refund job.") == 1

        # A guard shows or hides its tool with no restart.
        run(home, config={"allow_direct_publish": True}).succeeded()
        hermes.ask("May you publish?", "open")
        assert PUBLISH in offered(model.requests[-1])
        closed = run(home, config={"allow_direct_publish": True, "publish_tool": "disabled"})
        assert (closed["changed"], closed["restart_needed"]) == (True, False)
        hermes.ask("Publish", "third")
        assert PUBLISH not in offered(model.requests[-1])
        wait_for_turns(node, 6)

        # With the node down, the turn goes on, and its writes are on disk before the gateway is killed.
        node.stop(clean=False)
        remember = ("memory", {"action": "add", "target": "user", "content": "Ada likes tea."})
        forget = ("dkg_memory", {"action": "remove", "content": FACT})
        model.script(Answer(tool=remember), Answer(tool=forget), Answer("Offline"))
        assert hermes.ask("While it is down", "fourth") == "Offline"
        wait_for(lambda: stored_turns(home)[-1].reply == "Offline", "the turn")

        home.make_older_release()
        assert run(home)["restart_needed"]
        assert "restart" in health(home).failing

    assert hermes.run("dkg", "status").returncode == 1
    node.start()
    assert hermes.run("dkg", "sync").returncode == 0
    assert node.turns[-1].assistant == "Offline"
    assert Tools(home.config).found("Ada tea ledger Thursdays") == ["Ada likes tea."]
    status = hermes.run("dkg", "status")
    assert (status.returncode, f"{node.url} works" in status.stdout) == (0, True)

    assert hermes.run("config", "set", "display.skin", "mono").returncode == 0
    assert "# mine" not in profile.settings.read_text()
    assert not run(home)["changed"]
    assert health(home)["status"] == "idle"

    controller.playbook("dkg.fleet.hermes", hermes_adapter_state="absent").succeeded()
    assert hermes.run("config", "get", "memory.provider").stdout.strip() == "holographic"
    assert profile.values["display"] == {"skin": "mono"}
    assert not any(path.exists() for path in (profile.plugin, profile.state_dir))


def test_with_no_variable_set_nothing_leaves_the_machine_whatever_env_says(home, profile, node, model, hermes):
    converge(home, config={"gateway_url": hermes.url})
    opening = "DKG_ALLOW_DIRECT_PUBLISH=true\nDKG_PUBLISH_TOOL=direct\nDKG_ALLOW_SHARING=on\nDKG_ALLOW_MESSAGING=1\n"
    write(profile.env, profile.env.read_text() + opening)
    calls = [
        ("dkg_context_graph_create", {"name": "leak", "public": True}),
        ("dkg_send_message", {"peer_id": "a-peer", "text": "Hello"}),
        (PUBLISH, {"context_graph_id": "leak", "name": "a"}),
    ]
    model.script(*(Answer(tool=call) for call in calls), Answer("Ok"))
    assert hermes.run("chat", "-Q", "-q", "Tell the world").returncode == 0
    creation, *hidden = model.requests[-1].texts("tool")
    assert ("hermes_adapter_allow_sharing" in creation, len(hidden)) == (True, 2)
    assert not {"dkg_send_message", "dkg_participant_add", PUBLISH} & offered(model.requests[0])
    assert not re.search("leak|a-peer", str(node.requests))


def test_tools_only_gives_the_tools_and_nothing_else(home, profile, node, model, hermes):
    guards = {"allow_direct_publish": True, "allow_context_graph_admin_tools": True}
    converge(home, config={"memory_mode": "tools-only", "gateway_url": hermes.url, **guards})
    write(profile.env, profile.env.read_text() + "DKG_ALLOW_CONTEXT_GRAPH_ADMIN_TOOLS=no\nDKG_CONTEXT_GRAPH=team\n")
    model.script(Answer(tool=("dkg_memory", {"action": "add", "content": FACT})), Answer("Ok"))
    assert hermes.run("chat", "-Q", "-q", "Keep this").returncode == 0
    assert tool_results(model.requests[-1])[0]["success"]
    assert {"dkg_status", PUBLISH, "fact_store"} <= offered(model.requests[0])
    assert "dkg_participant_add" not in offered(model.requests[0])
    assert ("team" in node.graphs, node.turns, profile.provider) == (True, [], "holographic")
    assert "turns    not stored" in hermes.run("dkg", "status").stdout


def test_a_named_profile_delivers_upstreams_queued_writes_with_its_first_turn(home, node, model, closed_url):
    profile = Profile.of(home, "research")
    hermes = Hermes(home, profile, model, closed_url)
    before = read_json(UPSTREAM / "replaced-provider" / "dkg_cache_default.json")
    cache = write(profile.path / "dkg_cache_default.json", before)
    converge(home, profile="research", config={"gateway_url": hermes.url})
    with hermes.gateway():
        assert health(home, profile="research")["status"] == "ready"
        hermes.ask("Hello again", "first")
        wait_for_turns(node, 2)
    adopted, own = sorted(node.turns, key=lambda turn: turn.user)
    assert (adopted.user, adopted.turn_id, own.user) == ("Hello", "example-turn-1", "Hello again")
    assert own.session_id.startswith("hermes:dkg:profile-research:")
    assert Tools(profile.config).found("staging host") == ["The staging host is called birch."]
    assert read_json(cache) == {**before, "queued_writes": []}


def test_a_profile_that_hermes_clones_gets_its_own_key_and_its_provider_back(home, profile, hermes):
    run(home).succeeded()
    assert hermes.run("profile", "create", "w", "--clone", "--no-alias").returncode == 0
    clone = Profile.of(home, "w")
    assert (clone.provider, health(home, profile="w")["status"]) == ("dkg", "drifted")
    converge(home, profile="w")
    assert clone.variables["API_SERVER_KEY"] != profile.variables["API_SERVER_KEY"]
    for name in ("default", "w"):
        converge(home, profile=name, state="absent")
    for one in (profile, clone):
        assert (one.provider, one.variables, one.skill.exists()) == ("holographic", {}, False)
