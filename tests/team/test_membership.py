"""Teams through the playbook's steps and the real modules, on doubles of the node."""

import re
import shutil
import time
from collections import Counter

import pytest
from dkg_fleet.memory import Memory
from dkg_fleet.shared.errors import DkgError
from dkg_fleet.sync.passes import run_pass
from dkg_fleet.sync.team.statements import Author, Statement

from plugins.plugin_utils._team.addresses import best_multiaddr
from tests.doubles.node import shared
from tests.support.fleet import validate
from tests.support.homes import read_json, write
from tests.support.modules import converge, refusal, run_module

pytestmark = pytest.mark.slow

WEB = "acme-web"


def team(*members, curator="ann", graph=WEB, **more):
    return {"graph": graph, "curator": curator, "members": members, **more}


@pytest.fixture
def three(fleet):
    """With no config to edit, so that nothing waits for a restart."""
    for name in ("ann", "bob", "cid"):
        fleet.add_laptop(name, restartable=False)
    return fleet


def as_member(node):
    return {"name": node.name, "address": node.agent_address, "peer_id": node.peer_id, "multiaddr": node.multiaddr}


def test_a_dry_run_shows_the_members_and_changes_nothing(three):
    before = [home.snapshot() for home in three.homes.values()]
    dry = three.converge(team("bob", "cid", expiry_days=90), check=True)
    assert [home.snapshot() for home in three.homes.values()] == before
    assert {request.method for node in three.nodes.values() for request in node.requests} == {"GET"}
    [diff] = [one for _, result in dry.runs for one in result.get("diff", ()) if one.get("after_header") == WEB]
    assert "".join(diff["after"].split()) == '"members":["ann","bob","cid"]'
    real = three.converge(team("bob", "cid", expiry_days=90))
    assert (dry.changed, dry.teams) == (real.changed, real.teams)


def test_earlier_members_learn_of_a_late_joiner(three):
    three.converge(team("bob"))
    three.share("bob", WEB, "Before cid")
    assert three.facts("cid", WEB) == []
    three.converge(team("bob", "cid"))
    three.share("cid", WEB, "From cid")
    three.share("bob", WEB, "To cid")
    assert [three.facts(name, WEB) for name in three.nodes] == [["Before cid", "From cid", "To cid"]] * 3
    assert three.converge(team("bob", "cid")).steps == []
    for home in three.homes.values():
        validate(read_json(home.dkg_home / "dkg-fleet-teams.json"), "node-teams")


def test_each_member_fetches_the_others_keys_from_the_curator_once(three):
    """Without them, a real node refuses to share."""
    for _run in range(2):
        three.converge(team("bob", "cid"))
    requests = (one for name in list(three.nodes)[1:] for one in three.nodes[name].requests)
    assert [one.json()["contextGraphId"] for one in requests if one.path.endswith("/catchup")] == ["agents"] * 2


def test_a_stranger_who_asks_is_never_approved(three):
    three.converge(team("bob"))
    asked = run_module("dkg_context_graph", three.homes["cid"], graph=WEB, curator=as_member(three.nodes["ann"]))
    assert (asked["joined"], len(three.nodes["ann"].graphs[WEB].join_requests)) == (False, 1)
    assert three.converge(team("bob")).steps == []
    three.share("ann", WEB, "Private")
    assert (three.lists("ann", WEB), three.facts("cid", WEB)) == (["ann", "bob"], [])


def test_a_member_that_was_admitted_by_hand_stays_and_is_named(three):
    three.converge(team("bob"))
    three.network.team(WEB, three.nodes["ann"], three.nodes["cid"])
    assert three.nodes["cid"].agent_address.lower() in three.converge(team("bob")).warnings
    assert three.lists("bob", WEB) == ["ann", "bob", "cid"]


def test_an_offline_laptop_is_pending_breaks_nothing_and_joins_later(three):
    three.converge(team("bob"))
    run_module("dkg_context_graph", three.homes["cid"], graph=WEB, curator=as_member(three.nodes["ann"]))
    run = three.converge(team("bob", "cid"), offline=["cid"])
    assert (run.teams[0]["pending"], run.failures, run.steps) == ({"cid": "offline"}, {}, [])
    three.share("bob", WEB, "Still works")
    three.converge(team("bob", "cid"))
    assert three.facts("cid", WEB) == ["Still works"]


def test_a_member_that_sleeps_or_whose_node_is_down_has_not_left(three):
    three.converge(team("bob", "cid"))
    three.nodes["bob"].stop()
    run = three.converge(team("bob", "cid"), offline=["cid"])
    assert (run.steps, run.teams[0]["members"]) == ([], ["ann", "bob", "cid"])
    assert "bob (node down), cid (offline)" in run.warnings


def test_without_the_curator_nothing_changes(three):
    three.converge(team("bob"))
    run = three.converge(team("cid", expiry_days=0), offline=["ann"])
    assert (run.steps, three.lists("ann", WEB)) == ([], ["ann", "bob"])
    assert f"Nothing was changed in {WEB}, which needs its curator: ann (offline)" in run.warnings


@pytest.mark.parametrize("is_rc_10", [False, True], ids=["today", "rc.10"])
def test_removed_means_out_and_a_host_can_be_admitted_again(three, is_rc_10):
    ann, bob, cid = three.nodes.values()
    ann.is_rc_10 = bob.is_rc_10 = cid.is_rc_10 = is_rc_10
    three.converge(team("bob", "cid"))
    for name in three.nodes:
        three.share(name, WEB, f"By {name}")
    before = three.laptop("bob", WEB).listed()
    dry, run = three.converge(team("bob"), check=True), three.converge(team("bob"))
    assert (dry.teams, run.teams[0]["removed"], run.failures) == (run.teams, ["cid"], {})
    assert three.converge(team("bob")).steps == []

    shutil.rmtree(three.laptop("bob", WEB).settings.account.store)
    assert three.laptop("bob", WEB).listed() == before
    three.share("bob", WEB, "After cid")
    cid.stop()
    cid.start()
    cid.call("POST", "/api/connect", {"multiaddr": bob.multiaddr})
    assert "After cid" not in cid.held()
    with pytest.raises(DkgError, match="no longer in the team"):
        three.share("cid", WEB, "From outside")
    run_pass(Memory.of(three.laptop("cid", WEB).settings.account))
    assert three.laptop("cid", WEB).typed("status").count("no longer in the team") == 1
    forced = Statement.fact(Author(cid.peer_id, "cid"), "From outside")
    shared.share(cid, cid.graphs[WEB], [forced.quad])
    assert [text for text, _author in three.claims("bob", WEB)] == ["After cid", "By ann", "By bob", "By cid"]

    assert not three.converge(team("bob", "cid")).failures
    three.share("cid", WEB, "By cid", "remove")
    kept = [("After cid", "bob"), ("By ann", "ann"), ("By bob", "bob")]
    assert [three.claims(name, WEB) for name in three.nodes] == [kept] * 3


def test_a_member_that_sleeps_through_a_removal_waits_and_then_follows(three):
    three.add_laptop("dan", restartable=False)
    three.converge(team("bob", "cid", "dan"))
    three.nodes["dan"].stop()
    three.converge(team("bob", "dan"), offline=["dan"])
    three.nodes["dan"].start()
    three.nodes["dan"].call("POST", "/api/connect", {"multiaddr": three.nodes["ann"].multiaddr})
    assert "waiting" in three.share("dan", WEB, "By dan")
    assert "has moved" in three.laptop("dan", WEB).typed("status")
    run = three.converge(team("bob", "dan"))
    assert (run.failures, run.teams[0]["removed"]) == ({}, [])
    assert three.claims("dan", WEB) == three.claims("bob", WEB) == [("By dan", "dan")]
    assert "By dan" not in three.nodes["cid"].held()


def test_a_host_that_is_missing_from_the_inventory_keeps_its_place_for_the_days_of_grace(three):
    three.converge(team("bob", "cid"))
    run = three.converge(team("bob"), missing=["cid"])
    assert (three.lists("ann", WEB), "cid has been missing" in run.warnings) == (["ann", "bob", "cid"], True)
    assert three.converge(team("bob"), missing=["cid"]).steps == []
    record = three.homes["ann"].dkg_home / "dkg-fleet-teams.json"
    validate(read_json(record), "node-teams")
    write(record, re.sub(r'(missing_since": ")\d{4}', r"\g<1>2020", record.read_text()))
    assert three.converge(team("bob"), missing=["cid"]).teams[0]["removed"] == ["cid"]


def test_a_member_that_an_earlier_release_removed_is_shut_out(three):
    three.converge(team("bob", "cid"))
    leaver = {"agentAddress": three.nodes["cid"].agent_address}
    three.nodes["ann"].call("POST", f"/api/context-graph/{WEB}/remove-participant", leaver)
    assert not three.converge(team("bob")).failures
    assert three.graph("bob", WEB) != WEB


def test_moved_from_takes_the_facts_along_and_leaves_the_leaver_behind(three):
    three.add_laptop("dan", restartable=False)
    three.converge(team("bob", "cid", "dan"))
    for name in three.nodes:
        three.share(name, WEB, f"By {name}")
    moved = team("bob", "dan", graph="web-2", moved_from=WEB)
    run = three.converge(moved, offline=["dan"])
    assert (run.failures, run.teams[0]["removed"]) == ({}, ["cid"])
    cid = three.nodes["cid"]
    shared.share(cid, cid.graphs[WEB], [Statement.fact(Author(cid.peer_id, "cid"), "Said after leaving").quad])
    three.converge(moved)
    cid.call("POST", "/api/shared-memory/catchup", {"contextGraphId": "web-2", "includeDurable": True})
    assert three.claims("dan", "web-2") == [(f"By {name}", name) for name in three.nodes]
    assert (three.facts("cid", "web-2"), three.converge(moved).steps) == ([], [])


def test_a_team_can_move_away_from_its_curator(three):
    three.converge(team("bob", "cid"))
    three.share("ann", WEB, "By ann")
    assert "is curated by" in three.converge(team("cid", curator="bob")).failures["bob"][0]
    three.converge(team("cid", curator="bob", graph="web-2", moved_from=WEB))
    assert three.claims("cid", "web-2") == [("By ann", "ann")]


def test_facts_never_expire_unless_the_team_says_so(three, monkeypatch):
    three.converge(team("bob"))
    three.converge(team(curator="cid", graph="ops", expiry_days=30))
    three.share("bob", WEB, "Kept")
    three.share("cid", "ops", "Dropped")
    three.network.skip(days=31)
    later = time.time() + 31 * shared.DAY
    monkeypatch.setattr("time.time", lambda: later)
    assert (three.facts("ann", WEB), three.claims("ann", WEB)) == (["Kept"], [("Kept", "bob")])
    assert three.claims("cid", "ops") == three.facts("cid", "ops") == []


def test_the_longest_expiry_of_a_nodes_teams_holds(three):
    three.converge(team("bob", "cid", expiry_days=60), team("bob", graph="ops", expiry_days=0))
    three.share("cid", WEB, "Kept")
    three.network.skip(days=59)
    assert three.facts("cid", WEB) == ["Kept"]
    three.network.skip(days=2)
    assert [three.facts(name, WEB) for name in three.nodes] == [["Kept"], ["Kept"], []]


def test_a_graph_of_the_same_name_is_never_mixed_in_and_the_others_go_on(three):
    three.nodes["bob"].call("POST", "/api/context-graph/create", {"id": WEB, "name": "Mine", "accessPolicy": 1})
    run = three.converge(team("bob", "cid"))
    assert ("joining would mix" in run.failures["bob"][0], three.lists("ann", WEB)) == (True, ["ann", "cid"])


def test_offboarding_removes_the_leaver_and_admits_nobody(three):
    three.add_laptop("dan", restartable=False)
    three.converge(team("bob", "cid"))
    run = three.converge(team("bob", "cid", "dan"), leavers=["cid"], offline=["cid"])
    assert (three.lists("ann", WEB), three.lists("bob", WEB), run.failures) == (["ann", "bob"], ["ann", "bob"], {})
    assert "Take cid out of the members" in run.warnings


@pytest.mark.parametrize(("leaver", "offline", "cause"), [("ann", [], "curates"), ("bob", ["ann"], "is still in")])
def test_offboarding_fails_if_the_leaver_stays_in(three, leaver, offline, cause):
    three.converge(team("bob"))
    assert cause in three.converge(team("bob"), leavers=[leaver], offline=offline).failures[leaver][0]
    assert three.lists("ann", WEB) == ["ann", "bob"]


def test_the_nodes_find_each_other_after_a_restart(fleet):
    ann, bob = fleet.add_laptop("ann"), fleet.add_laptop("bob")
    theirs = "/dns4/example.com/tcp/1/p2p/theirs"
    write(bob.dkg_home / "config.json", fleet.config("bob") | {"bootstrapPeers": [theirs]})
    assert not fleet.converge(team("bob", expiry_days=90)).failures
    for away, other in ((bob, ann), (ann, bob)):
        away.stop()
        fleet.share(other.name, WEB, f"While {away.name} was off")
        away.start()
        assert f"While {away.name} was off" in fleet.facts(away.name, WEB)
    assert (fleet.converge(team("bob", expiry_days=90)).steps, fleet.starts) == ([], ["ann", "bob"])

    fleet.converge(team("bob"), leavers=["bob"])
    assert (fleet.config("bob")["bootstrapPeers"], (bob.dkg_home / "dkg-fleet-teams.json").exists()) == (
        [theirs],
        False,
    )


def test_a_config_that_cannot_be_edited_is_a_warning_with_what_to_set(three):
    assert f'"bootstrapPeers": ["{three.nodes["ann"].multiaddr}"]' in three.converge(team("bob")).warnings


def test_a_converged_team_of_50_costs_two_runs_a_host_and_the_curator_grows_linearly(fleet):
    names = [f"laptop-{number}" for number in range(50)]
    curator, *_ = (fleet.add_laptop(name, restartable=False) for name in names)

    def cost():
        """The requests that the curator's node gets, and the joins that members send it."""
        for node in fleet.nodes.values():
            node.requests.clear()
        run = fleet.converge(team(*names[1:], curator=names[0]))
        joins = [one for node in fleet.nodes.values() for one in node.requests if one.path.endswith("request-join")]
        return run, len(curator.requests), len(joins)

    _, requests, joins = cost()
    assert (fleet.lists(names[1], WEB), requests <= 49 + 40, joins <= 2 * 49) == (names, True, True), (requests, joins)
    run, requests, joins = cost()
    assert (run.steps, set(Counter(host for host, _ in run.runs).values())) == ([], {2})
    assert (requests <= 20, joins) == (True, 0), requests


def test_the_module_alone_is_idempotent(three):
    result = converge("dkg_context_graph", three.homes["ann"], graph=WEB, members=[as_member(three.nodes["bob"])])
    assert (result["pending"], three.nodes["ann"].graphs[WEB].listing["accessPolicy"]) == (["bob"], "private")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"graph": "testing"}, "is public"),
        ({"graph": "agent-context"}, "uses for itself"),
        ({"graph": "a b"}, "letters, digits"),
        ({"moved_from": WEB}, "names the graph itself"),
        ({"expiry_days": -1}, "whole days"),
        ({"members": [{"address": "bob"}]}, "no agent address"),
        ({"curator": {"address": "0x" + "1" * 40}}, "no peer_id"),
        ({"peers": ["10.0.0.5"]}, "no node's address"),
    ],
)
def test_refusals(three, arguments, cause):
    assert cause in refusal("dkg_context_graph", three.homes["ann"], **{"graph": WEB, **arguments})


@pytest.mark.parametrize(("content", "cause"), [("{", "is damaged"), ({"formatVersion": 2}, "a later release")])
def test_a_record_that_cannot_be_read_removes_nobody(three, content, cause):
    three.converge(team("bob"))
    write(three.homes["ann"].dkg_home / "dkg-fleet-teams.json", content)
    assert cause in three.converge(team()).failures["ann"][0]
    assert three.lists("ann", WEB) == ["ann", "bob"]


LOOPBACK, DIRECT = "/ip4/127.0.0.1/tcp/9/p2p/ID", "/ip4/10.0.0.5/tcp/9/p2p/ID"
RELAYED = "/ip4/192.0.2.1/tcp/9090/p2p/RELAY/p2p-circuit/p2p/ID"


@pytest.mark.parametrize(
    ("listening", "host_name", "chosen"),
    [
        ([LOOPBACK, RELAYED, DIRECT], None, DIRECT),
        ([LOOPBACK, RELAYED], None, RELAYED),
        ([RELAYED, LOOPBACK], "ada.example.com", "/dns4/ada.example.com/tcp/9/p2p/ID"),
        ([LOOPBACK], "10.0.0.5", DIRECT),
        ([], None, None),
    ],
)
def test_where_a_node_is_reached(listening, host_name, chosen):
    assert best_multiaddr(listening, "ID", host_name) == chosen
