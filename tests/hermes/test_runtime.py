"""The parts of the plugin that need no Hermes: guards, overrides, and upstream's queue."""

import json
import sys
from importlib import import_module
from types import SimpleNamespace

import pytest
from dkg_fleet.capture.hermes.audience import Chat
from dkg_fleet.capture.hermes.prompts import typed_text
from dkg_fleet.hermes import tools, writes
from dkg_fleet.hermes.profile import Profile
from dkg_fleet.hermes.recollection import Recollection, Untold
from dkg_fleet.hermes.session import Session

from tests.hermes.support import run
from tests.support.homes import read_json, write
from tests.support.tools import Tools, stored_turns
from tests.support.transcripts import HermesRows

PUBLISH, ADMIN = "dkg_knowledge_asset_publish", "dkg_participant_add"
ARGUMENTS = {PUBLISH: {"name": "x"}, ADMIN: {"agent_address": "0x1"}}
OPEN = {"allow_direct_publish": True, "allow_context_graph_admin_tools": True}


@pytest.fixture
def inside(home, profile, node, monkeypatch):
    monkeypatch.setattr("os.environ", home.environ())
    run(home).succeeded()
    node.requests.clear()
    return Profile(profile.path)


def call(inside, tool, **arguments):
    return json.loads(tools.call(Session(inside, chat=None), tool, arguments))


@pytest.mark.parametrize(
    ("config", "environment", "closed"),
    [
        ({}, {}, [PUBLISH, ADMIN]),
        ({}, {"DKG_ALLOW_DIRECT_PUBLISH": "true", "DKG_ALLOW_CONTEXT_GRAPH_ADMIN_TOOLS": "1"}, [PUBLISH, ADMIN]),
        (OPEN, {}, []),
        (OPEN, {"DKG_ALLOW_DIRECT_PUBLISH": "YES", "DKG_ALLOW_CONTEXT_GRAPH_ADMIN_TOOLS": "on"}, []),
        (OPEN, {"DKG_ALLOW_CONTEXT_GRAPH_ADMIN_TOOLS": "off", "DKG_PUBLISH_TOOL": "direct"}, [ADMIN]),
        (OPEN, {"DKG_PUBLISH_TOOL": "disabled"}, [PUBLISH]),
        (OPEN, {"DKG_PUBLISH_TOOL": "request-only"}, [PUBLISH]),
        ({**OPEN, "publish_tool": "disabled"}, {"DKG_PUBLISH_TOOL": "direct"}, [PUBLISH]),
    ],
)
def test_a_closed_guard_hides_its_tool_and_refuses_a_call(home, inside, node, monkeypatch, config, environment, closed):
    run(home, config=config).succeeded()
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    for tool, arguments in ARGUMENTS.items():
        node.requests.clear()
        call(inside, tool, context_graph_id="g", **arguments)
        assert (tool in tools.offered(Session(inside, chat=None)), bool(node.requests)) == (tool not in closed,) * 2


def test_only_the_owner_shares_with_a_team(home, inside, node):
    node.network.team("platform", node)
    run(home, config={"team_graphs": ["platform"], "chat_owners": ["telegram:1"]}).succeeded()
    wish = {"action": "add", "content": "Deploys freeze on Thursdays.", "team": "platform"}
    owner, group = (Session(inside, Chat("telegram", "1", is_direct)) for is_direct in (True, False))
    assert json.loads(tools.call(owner, "dkg_memory", wish))["team"] == "platform"
    for name, arguments in [("dkg_memory", wish), ("memory_search", {"query": "deploys"})]:
        assert "cannot be used from this chat" in tools.call(group, name, arguments)
    recollection = Recollection(owner.settings(), "later", has_history=True)
    assert '"claims":"Deploys freeze' in recollection.for_prompt("when do deploys freeze?", Untold())


def test_the_environment_sets_the_address_and_token_but_adds_no_root(home, inside, node, monkeypatch, closed_url):
    run(home, config={"daemon_url": closed_url}).succeeded()
    notes = write(home.path / "notes" / "a.md", "# A\n")
    importing = {"context_graph_id": "g", "name": "a", "file_path": str(notes)}
    assert "under no import root" in call(inside, "dkg_knowledge_asset_import_file", **importing)["error"]
    (home.dkg_home / "auth.token").unlink()
    overrides = {
        "DKG_DAEMON_URL": node.url,
        "DKG_API_TOKEN": node.token,
        "DKG_HERMES_IMPORT_ROOTS": f"/x: {notes.parent}",
    }
    for name, value in overrides.items():
        monkeypatch.setenv(name, value)
    call(inside, "dkg_context_graph_create", name="g")
    assert "under no import root" in call(inside, "dkg_knowledge_asset_import_file", **importing)["error"]
    run(home, config={"daemon_url": closed_url, "import_roots": ["~"]}).succeeded()
    assert "fileHash" in call(inside, "dkg_knowledge_asset_import_file", **importing)


def test_a_rejected_token_is_explained_in_terms_that_hermes_has(home, inside, node):
    node.inject("/api/status", 401)
    error = call(inside, "dkg_status")["error"]
    assert "hermes_adapter_dkg_home and DKG_API_TOKEN" in error
    assert "bridge_token" not in error


def test_a_guessed_address_gets_no_token(inside, profile, node):
    write(profile.state_file, {**profile.state, "daemonUrlGuessed": True})
    port = node.dkg_home / "api.port"
    port.unlink()
    assert "not running" in call(inside, "dkg_status")["error"]
    assert node.requests == []
    write(port, str(node.port))
    assert call(inside, "dkg_status")["peerId"] == node.peer_id


@pytest.mark.parametrize("state", ["disconnected", "absent"])
def test_code_that_is_still_loaded_stops_using_the_node(home, inside, node, state):
    run(home, state=state).succeeded()
    node.requests.clear()
    assert "error" in call(inside, "dkg_memory", action="add", content="x")
    assert (tools.offered(Session(inside, chat=None)), node.requests, home.store.exists()) == ([], [], False)


def test_upstreams_queue_is_taken_over_even_while_the_node_is_down(inside, node, profile):
    queued = [{"type": "memory", "action": "add", "target": "user", "content": "Ada likes tea."}, "junk"]
    cache = write(profile.path / "dkg_cache.json", {"user": ["kept"], "queued_writes": queued})
    node.stop(clean=False)
    writes.adopt_upstream_queues(inside.settings())
    assert read_json(cache) == {"user": ["kept"], "queued_writes": ["junk"]}
    assert Tools(profile.config).found("tea") == ["Ada likes tea."]


def test_upstreams_queued_turn_stays_in_its_file_while_it_may_not_be_stored(inside, home, profile):
    queued = {"queued_writes": [{"type": "turn", "user": "Hello", "assistant": "Hi"}]}
    cache = write(profile.path / "dkg_cache.json", queued)
    writes.adopt_upstream_queues(inside.settings(is_ephemeral=True))
    assert (read_json(cache), stored_turns(home)) == (queued, [])
    writes.adopt_upstream_queues(inside.settings())
    assert [turn.text for turn in stored_turns(home)] == ["Hello"]


@pytest.mark.parametrize(
    ("message", "typed"),
    [
        ("[urgent]\n\nFix it", "[urgent]\n\nFix it"),
        ('[Triggering message id: `1`]\n\n[Replying to: "a [b]"]\n\nYes', "Yes"),
        ("[Recent channel messages]\nBob: hi\n\n[New message]\nHello", "Hello"),
        ("Read\n\n--- Context Warnings ---\n- big\n\n--- Attached Context ---\n\nText", "Read"),
        ("--- Attached Context ---\n\nText", ""),
        ("[Replying to: nobody", "[Replying to: nobody"),
    ],
)
def test_what_hermes_adds_to_a_prompt_is_taken_off(message, typed):
    assert typed_text(message) == typed


def test_a_turn_is_stored_by_the_session_that_it_started_in(home, inside, monkeypatch):
    monkeypatch.setitem(sys.modules, "agent.memory_provider", SimpleNamespace(MemoryProvider=object))
    provider = import_module("dkg_fleet.hermes.provider").DkgMemoryProvider(inside)
    run(home, config={"exclude_paths": ["~/secret"]}).succeeded()
    monkeypatch.setattr("dkg_fleet.hermes.host.session_variable", lambda _name: None)
    monkeypatch.setattr("dkg_fleet.hermes.host.terminal_key", lambda: "")
    folders, rows = ("secret", "open"), HermesRows(inside.home, "s")
    for number, folder in enumerate(folders):
        monkeypatch.setattr("dkg_fleet.hermes.host.working_folder", lambda folder=folder: home.path / folder)
        provider.initialize("s", platform="acp")
        provider.on_turn_start(number, folder)
        rows.turn(folder)
    for folder in folders:
        provider.sync_turn(folder, "Done")
    assert [turn.text for turn in stored_turns(home)] == ["open"]
