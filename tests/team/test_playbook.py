"""dkg.fleet.team, and the team's place in site, report and offboard."""

import pytest

from tests.support.examples import tap_syslog
from tests.support.homes import read_json
from tests.support.modules import run_module

pytestmark = pytest.mark.slow

WEB = "acme-web"


def teams(members, **more):
    return [{"graph": WEB, "curator": "ann", "members": members, **more}]


def said(run):
    return " ".join(run.output.split())


def test_from_site_to_offboarding(fleet, tmp_path):
    environment, log = tap_syslog(tmp_path / "log")
    for name in ("ann", "bob", "cid"):
        fleet.add_laptop(name, environment=environment)
    fleet.add_offline("away")
    fleet.controller.hosts["bob"]["dkg_team_address"] = "127.0.0.1"
    everyone = {"dkg_teams": teams("all", expiry_days=90), "dkg_rollout_batches": ["100%"], "dkg_node_fund": False}

    site = fleet.playbook("dkg.fleet.site", **everyone).succeeded()
    assert f"Pending in {WEB} until a later run: away (offline)" in said(site)
    checks = {row["host"]: [c["ok"] for c in row["checks"] if c["name"] == "team"] for row in fleet.report()["rows"]}
    assert checks == {"ann": [True], "bob": [True], "cid": [True], "away": []}
    assert read_json(fleet.homes["cid"].config)["team_graphs"] == [WEB]
    fleet.share("cid", WEB, "A private word")
    assert fleet.facts("bob", WEB) == ["A private word"]

    log.write_text("")
    again = fleet.playbook("dkg.fleet.team", "-vvv", "--limit", "ann,cid", **everyone).succeeded()
    assert (log.read_text().count("Invoked with"), "changed: [" in again.output) == (2 * 2, False)
    assert fleet.lists("ann", WEB) == ["ann", "bob", "cid"]
    assert not any(secret in again.output for secret in ("private word", *(n.token for n in fleet.nodes.values())))

    gone = fleet.playbook("dkg.fleet.offboard", dkg_hosts="cid", **everyone).succeeded()
    assert (fleet.lists("bob", WEB), fleet.homes["cid"].entry.exists()) == (["ann", "bob"], False)
    assert ("Take cid out of the members" in said(gone), fleet.facts("bob", WEB)) == (True, ["A private word"])


def test_the_report_groups_the_hosts_that_are_not_in_the_curators_graph(fleet):
    for name in ("ann", "bob", "cid", "dan"):
        fleet.add_laptop(name, restartable=False)
        run_module("prime_adapter", fleet.homes[name], config={"team_graphs": [WEB]}).succeeded()
    fleet.converge(*teams(["bob", "cid", "dan"]))
    fleet.converge(*teams(["bob", "cid"]), offline=["bob", "cid"])
    causes = said(fleet.playbook("dkg.fleet.report", dkg_teams=teams("all")))
    assert "team, on 3 hosts: bob, cid, dan This node is not a member of" in causes
    assert [row["host"] for row in fleet.report()["rows"] if row["status"] != "degraded"] == ["ann"]


def test_a_host_on_which_a_step_fails_fails_the_run(fleet):
    for name in ("ann", "bob", "outside"):
        fleet.add_laptop(name, restartable=False)
    fleet.nodes["bob"].inject("*/request-join", status=502)
    run = fleet.playbook("dkg.fleet.team", dkg_teams=teams(["bob"]))
    assert (run.status, f"Cannot ask to join {WEB}" in said(run), fleet.nodes["outside"].requests) == (2, True, [])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (teams("bob,enginering"), "matches enginering"),
        (teams("bob", curator="all"), "no host of the inventory"),
        (teams("bob", expiry=30), "has the key expiry"),
    ],
)
def test_a_slip_in_dkg_teams_touches_no_node(fleet, given, cause):
    nodes = [fleet.add_laptop(name, restartable=False) for name in ("ann", "bob")]
    run = fleet.playbook("dkg.fleet.team", dkg_teams=given)
    assert (run.status, cause in said(run), [node.requests for node in nodes]) == (2, True, [[], []]), run.output
