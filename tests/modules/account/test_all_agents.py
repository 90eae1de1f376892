"""dkg_adapter and dkg_health: any number of agents in one module run."""

from contextlib import ExitStack
from functools import partial

import pytest

from tests.hermes.support import MEM0, Profile, assert_valid
from tests.support import modules
from tests.support.coding_adapters import Adapter
from tests.support.homes import read_json, write
from tests.support.sshd import reserve_port

pytestmark = pytest.mark.usefixtures("node")
run, health = (partial(modules.run_module, name) for name in ("dkg_adapter", "dkg_health"))
NAMES = ["prime", "hermes", "claude", "codex"]


@pytest.fixture
def agents(home):
    write(home.settings, '{"theme": "dark"}')
    write(Profile.of(home).settings, MEM0)
    for name in NAMES[2:]:
        Adapter(name, home).use()
    with ExitStack() as stack:
        gateway = {"gateway_url": f"http://127.0.0.1:{reserve_port(stack)}"}
        yield ["prime", {"name": "hermes", "config": gateway}, "claude", "codex"]


def each(result, key):
    return [one.get(key) for one in result["agents"]]


def test_four_agents_come_and_go_as_check_mode_says(home, agents):
    original = home.snapshot()
    for state, status in (("present", "idle"), ("disconnected", "disconnected"), ("absent", "absent")):
        arguments, before = {"agents": agents, "state": state, "config": {"mcp_tools": "all"}}, home.snapshot()
        predicted = run(home, check=True, **arguments).succeeded()
        assert home.snapshot() == before
        done = run(home, **arguments).succeeded()
        assert (each(done, "agent"), each(done, "steps")) == (NAMES, each(predicted, "steps"))
        assert not run(home, **arguments).succeeded()["changed"]
        assert each(health(home, agents=NAMES), "status") == [status] * 4
        for undo in home.path.rglob("undo.json"):
            assert_valid(undo, "undo")
    assert {path: entry for path, entry in home.snapshot().items() if ".bak." not in path} == original


def test_an_agents_own_keys_and_state_win(home):
    listed = ["claude", {"name": "prime", "config": {"store_turns": True}}, {"name": "codex", "state": "absent"}]
    result = run(home, agents=listed, config={"store_turns": False, "mcp_tools": "all"}).succeeded()
    claude = read_json(Adapter("claude", home).config)
    assert (claude["store_turns"], claude["mcp_tools"], read_json(home.config)["store_turns"]) == (False, "all", True)
    assert each(result, "status") == ["configured", "configured", "absent"]


def test_an_agent_that_is_refused_holds_up_no_other(home, agents):
    broken = write(home.settings, '{"theme": "dark",}')
    result = run(home, agents=agents)
    assert (result["msg"].startswith(f"prime: {broken}"), each(result, "failed")) == (True, [True, False, False, False])
    assert (broken.read_text(), home.state_dir.exists()) == ('{"theme": "dark",}', False)
    gate = health(home, agents=NAMES, require=["idle"])
    assert (gate["msg"][:27], each(gate, "failed")) == ("prime: The status is absent", [True, False, False, False])


def test_the_diff_shows_policy_and_their_files_and_a_release_as_one_line(home, agents):
    diffs = run(home, agents=agents, config={"store_turns": False}, check=True).succeeded()["diff"]
    lines = [line for diff in diffs for part in ("prepared", "after") for line in diff.get(part, "").splitlines()]
    assert (sum("release" in line for line in lines), lines.count('"store_turns": false')) == (1, 4)
    assert {home.settings, Profile.of(home).settings, *Adapter("codex", home).theirs} <= {
        home.path / diff["after_header"] for diff in diffs if "after" in diff
    }
    assert len(lines) < 70


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"agents": []}, "agents is empty"),
        ({"agents": ["cursor"]}, "There is no agent cursor"),
        ({"agents": [{"name": "codex", "profile": "work"}]}, "codex has no option profile"),
        ({"agents": ["codex"], "config": {"store_turn": False}}, "The nearest is store_turns"),
    ],
)
def test_bad_options_are_refused(home, arguments, cause):
    assert cause in modules.refusal("dkg_adapter", home, **arguments)
