"""The health check `team`."""

import pytest

from tests.support.modules import run_module

WEB = "acme-web"
TEAM = {"graph": WEB, "curator": "ann", "members": ["bob"]}


@pytest.fixture
def pair(fleet):
    for name in ("ann", "bob", "cid"):
        fleet.add_laptop(name, restartable=False)
    run_module("prime_adapter", fleet.homes["bob"], config={"team_graphs": [WEB]}).succeeded()
    return fleet


def health(fleet):
    result = run_module("prime_health", fleet.homes["bob"]).succeeded()
    [check] = [check for check in result["checks"] if check["name"] == "team"]
    return result["status"], check["ok"], check["detail"]


def test_not_a_member_then_a_member_then_alone(pair):
    assert health(pair) == (
        "degraded",
        False,
        f'This node is not a member of "{WEB}", so it misses what the team shares.',
    )
    pair.converge(TEAM)
    assert health(pair)[:2] == ("idle", True)
    pair.nodes["ann"].stop()
    pair.nodes["bob"].call("POST", "/api/connect", {"multiaddr": pair.nodes["cid"].multiaddr})
    status, ok, detail = health(pair)
    assert (status, ok, "in touch with no other member" in detail) == ("idle", False, True)


def test_a_list_that_is_not_the_one_of_the_last_run(pair):
    pair.converge(TEAM | {"members": ["bob", "cid"]})
    pair.nodes["bob"].graphs[WEB].allowed.remove(pair.nodes["cid"].agent_address)
    status, ok, detail = health(pair)
    assert (status, ok, "is not the curator's" in detail) == ("degraded", False, True)
    assert pair.converge(TEAM | {"members": ["bob", "cid"]}).steps == [f"refresh the member list of {WEB}"]
    assert health(pair)[:2] == ("idle", True)


def test_a_node_that_is_down_is_told_of_once(pair):
    pair.nodes["bob"].stop()
    result = run_module("prime_health", pair.homes["bob"])
    assert "team" in [skipped["name"] for skipped in result["skipped_checks"]]
