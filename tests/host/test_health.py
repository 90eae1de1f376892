"""prime_health and prime_message, against the bridge of a real agent."""

import pytest

from tests.doubles.model import Answer
from tests.support.agents import Agent
from tests.support.bridge import Bridge
from tests.support.examples import examples_play
from tests.support.homes import Home, write
from tests.support.modules import run_module
from tests.support.playbooks import Controller
from tests.support.prime import extensions, health, run

pytestmark = pytest.mark.slow


def test_a_live_session_is_ready_answers_and_survives_an_upgrade(home, node, model):
    run(home).succeeded()
    home.make_older_release()
    with Agent(home, model.url) as agent:
        bridge = Bridge(home, agent.session_id, node.token)
        assert (health(home)["status"], health(home)["elected"]["session_id"]) == ("ready", agent.session_id)

        assert run(home)["reload_needed"] == [agent.session_id]
        assert set(health(home).failing) == {"release"}
        assert run_module("prime_message", home, text="Hello")["text"] == "Echo: Hello"

        bridge.wait_until_free()
        model.script(held := Answer("Half", hold=True))
        agent.prompt("A local turn")
        held.reached.wait()
        assert "busy" in run_module("prime_message", home, text="Hello")["msg"]
        held.release()


def test_the_modules_examples(home, node, model, tmp_path):
    controller = Controller(tmp_path / "controller").add_host("laptop", home)
    run(home).succeeded()
    with Agent(home, model.url):
        controller.playbook([examples_play(f"prime_{name}") for name in ("health", "message", "adapter")]).succeeded()
    assert "pong" in model.requests[-1].prompt


@pytest.mark.parametrize(
    ("name", "items"),
    [
        ("what? [a] *", []),
        ("home", ["!*.ts", "+{}"]),
        ("home", ["-{}"]),
        ("home", ["mine/*.ts"]),
        ("home", ["**/*.ts"]),
    ],
)
def test_setup_is_degraded_exactly_when_the_agent_does_not_load_us(tmp_path, model, name, items):
    home = Home(tmp_path / name)
    write(home.settings, {"extensions": [item.format(home.entry) for item in items]})
    warnings = run(home).succeeded().warnings
    with Agent(home, model.url) as agent:
        agent.ask("Hello")
        assert bool(list(home.sessions.iterdir())) == ("switches the adapter off" not in warnings), extensions(home)
