import shutil
import stat

import jsonschema
import psutil
import pytest

from tests.doubles.model import Answer
from tests.support.agents import PRIME_AGENT_BIN, Agent, run_once, wait_for
from tests.support.bridge import Bridge, descriptors
from tests.support.homes import ROOT, read_json, write
from tests.support.playbooks import provision

pytestmark = pytest.mark.slow


def only_bridge(agent):
    """The session's bridge, once it is shown to answer and to be the only one published or listening."""
    bridge = Bridge(agent.home, agent.session_id)
    assert bridge.send("Hello")[1]["text"] == "Echo: Hello"
    assert list(descriptors(agent.home)) == [agent.session_id]
    sockets = psutil.Process(bridge.descriptor["pid"]).net_connections("tcp")
    listening = [f"http://{each.laddr.ip}:{each.laddr.port}" for each in sockets if each.status == psutil.CONN_LISTEN]
    assert listening == [bridge.descriptor["bridgeUrl"]]
    return bridge


def reload(agent):
    before = Bridge(agent.home, agent.session_id)
    agent.prompt("/again")
    wait_for(lambda: not before.is_listening(), "the old bridge to close")


def fork(agent):
    agent.call("fork", entryId=agent.call("get_fork_messages")["messages"][-1]["entryId"])


def test_the_descriptor_is_private_and_follows_the_session(agent, bridge):
    assert bridge.descriptor["lastActiveAt"] == bridge.descriptor["startedAt"]
    assert bridge.health() == (
        200,
        {"ok": True, "sessionId": agent.session_id, "pid": bridge.descriptor["pid"], "busy": False},
    )
    agent.call("set_session_name", name="Fix the parser")
    agent.ask("Typed")
    (path,) = agent.home.sessions.iterdir()
    descriptor = read_json(path)
    jsonschema.validate(descriptor, read_json(ROOT / "schemas" / "prime-session.schema.json"))
    assert descriptor["sessionName"] == "Fix the parser"
    assert descriptor["lastActiveAt"] > descriptor["startedAt"] == bridge.descriptor["startedAt"]
    assert descriptor["release"] == agent.home.release.name
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_one_bridge_follows_reload_new_resume_and_fork(agent):
    only_bridge(agent)
    first = agent.call("get_state")
    reload(agent)
    assert only_bridge(agent).descriptor["sessionId"] == first["sessionId"]
    agent.call("new_session")
    assert only_bridge(agent).descriptor["sessionId"] != first["sessionId"]
    agent.call("switch_session", sessionPath=first["sessionFile"])
    assert only_bridge(agent).descriptor["sessionId"] == first["sessionId"]
    fork(agent)
    assert only_bridge(agent).descriptor["sessionId"] != first["sessionId"]


def test_an_ending_session_tells_its_caller_and_removes_its_descriptor(provisioned, model):
    with Agent(provisioned, model.url) as agent:
        model.script(Answer("Half", hold=True))
        frames = Bridge(provisioned, agent.session_id).stream("Hello")
        next(frames)
        agent.call("new_session")
        error, final = frames
        assert (error["type"], final["text"]) == ("error", "Half")
        assert agent.quit() == 0
        wait_for(lambda: not descriptors(provisioned), "the descriptor to go")


def test_print_mode_exits_cleanly(provisioned, model):
    result = run_once(provisioned, model.url, "Hello")
    assert (result.returncode, result.stdout, result.stderr) == (0, "Echo: Hello\n", "")
    assert list(provisioned.sessions.iterdir()) == []


def test_a_running_session_outlives_an_upgrade_and_takes_it_up_at_reload(provisioned, model):
    # The same code under another digest is an older release, as far as the role can tell.
    current, older = provisioned.release, provisioned.make_older_release()

    with Agent(provisioned, model.url) as agent:
        assert only_bridge(agent).descriptor["release"] == older.name
        provision(provisioned, prime_adapter_register_with_node=False)
        assert (provisioned.release, older.exists()) == (current, True)
        only_bridge(agent)
        fork(agent)
        only_bridge(agent)
        agent.call("new_session")
        # Prime Agent loads its extensions afresh for each session; pi keeps them.
        assert only_bridge(agent).descriptor["release"] == (current if PRIME_AGENT_BIN else older).name
        reload(agent)
        assert only_bridge(agent).descriptor["release"] == current.name


def test_a_session_that_outlives_removal_refuses_chat_and_brings_nothing_back(provisioned, model):
    with Agent(provisioned, model.url) as agent:
        bridge = only_bridge(agent)
        provision(provisioned, prime_adapter_state="absent", prime_adapter_register_with_node=False)
        assert bridge.send("Hello")[0] == 503
        agent.ask("Typed")
        assert agent.quit() == 0
        assert "warning" not in [event.get("notifyType") for event in agent.events]
    assert not provisioned.state_dir.exists()


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(shutil.rmtree, id="missing"),
        pytest.param(lambda release: write(release / "prime/host.ts", "export function ("), id="syntax error"),
        pytest.param(
            lambda release: write(release / "prime/index.ts", "export default () => { throw 1; };"), id="throws"
        ),
    ],
)
def test_a_broken_release_does_not_stop_the_agent(provisioned, model, damage):
    damage(provisioned.release)
    with Agent(provisioned, model.url) as agent:
        agent.ask("Typed")
        assert agent.call("get_last_assistant_text")["text"] == "Echo: Typed"
        assert not descriptors(provisioned)
        assert "The DKG adapter did not load" in str(agent.events)
