"""The real Hermes with one gateway for all profiles. Release 1.0.0 took a named profile's bots offline there."""

import pytest

from tests.hermes.real import Hermes, answers, fetch, free_url
from tests.hermes.support import Profile, converge, health
from tests.support.agents import wait_for
from tests.support.homes import read_json
from tests.support.tools import Tools

pytestmark = pytest.mark.slow


def test_the_same_profiles_are_served_throughout(old, home, profile, node, model, hermes, closed_url):
    work, mode_b = Hermes(home, Profile.of(home, "work"), model, closed_url), free_url()
    for each in (hermes, work):
        each.add_bot()
    profile.rewrite_as_hermes_does(gateway={"multiplex_profiles": True})
    original = work.profile.env.read_bytes()
    default = {"config": {"gateway_url": hermes.url}, "mode_b": {"enabled": True, "port": int(mode_b.split(":")[2])}}
    named = {"profile": "work", "register_with_node": False}

    def served(while_running=lambda: None):
        record = profile.path / "gateway_state.json"
        record.unlink(missing_ok=True)
        with hermes.gateway(until=lambda: record.exists() and read_json(record).get("served_profiles")):
            while_running()
            return read_json(record)["served_profiles"]

    def each_recalls_by_its_own_settings():
        wait_for(lambda: answers(mode_b), "the Mode B server")
        assert [health(home, profile=name)["status"] for name in ("default", "work")] == ["ready", "ready"]
        for each, city in ((profile, "Oslo"), (work.profile, "Lima")):
            Tools(each.config).memory("add", f"The staging cluster is in {city}.")
        hermes.ask("Where is the staging cluster?", "one", prefix="/p/work")
        assert ["Lima" in str(model.requests[-1].body), "Oslo" in str(model.requests[-1].body)] == [True, False]
        assert fetch(f"{mode_b}/dispatch", {"taskId": "t", "prompt": "Which city has the staging cluster?"})[1]["ok"]
        assert "Oslo" in model.requests[-1].texts("system")[0]
        assert "Lima" not in model.requests[-1].texts("system")[0]

    def health_says_why():
        assert "bots included" in health(home, profile="work").failing["served"]["detail"]

    everybody = ["default", "work"]
    assert served() == everybody

    old.run("hermes_adapter", home, **default)
    old.run("hermes_adapter", home, **named, config={"gateway_url": work.url, "memory_assertion": "work"})
    assert served(health_says_why) == ["default"]
    converge(home, **default)
    assert converge(home, **named)["gateway_url"] == f"{hermes.url}/p/work"
    assert work.profile.env.read_bytes() == original
    assert served(each_recalls_by_its_own_settings) == everybody

    for name in everybody:
        converge(home, profile=name, state="absent")
    assert served() == everybody

    converge(home, **default)
    converge(home, **named)
    assert served() == everybody
