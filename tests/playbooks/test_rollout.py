import re

import pytest

from tests.support.fleet import OFFLINE
from tests.support.homes import write

pytestmark = pytest.mark.slow


def test_a_failing_canary_leaves_the_rest_untouched(fleet):
    fleet.add_offline("away")
    fleet.add("canary")
    rest = [fleet.add("second"), fleet.add("third")]
    fleet.nodes["canary"].stop()
    before = [home.snapshot() for home in rest]

    run = fleet.playbook("dkg.fleet.rollout")

    assert run.status == 2, run.output
    assert [home.snapshot() for home in rest] == before
    assert fleet.report()["rollout"] == {
        "halted": True,
        "failed": ["canary"],
        "untouched": ["second", "third"],
        "pending": ["away"],
        "passed": [],
    }
    assert "Not yet touched: second, third" in run.output
    assert re.findall(r"(\w+) +: ok=.* failed=1", run.output) == ["canary"]


def test_failures_within_the_budget_and_offline_hosts_do_not_stop_it(fleet):
    policy = {"dkg_rollout_batches": [2, "100%"], "dkg_rollout_max_fail_percentage": 50}  # from the inventory
    fleet.add_offline("away", **policy)
    write(fleet.add("broken", **policy).settings, '{"theme": "x",}')
    for name in ("second", "third"):
        fleet.add(name, **policy)

    fleet.playbook("dkg.fleet.rollout").succeeded()

    report = fleet.report()
    assert (report["rollout"]["failed"], report["rollout"]["passed"]) == (["broken"], ["second", "third"])
    setup = next(row for row in report["rows"] if row["host"] == "broken")["checks"][0]
    assert setup["name"] == "setup"
    assert "line 1" in setup["detail"]


def test_a_host_that_goes_offline_on_the_way_is_pending(fleet):
    marker = fleet.add("canary").settings
    connection = f"{{{{ 'ssh' if {str(marker)!r} is exists else 'local' }}}}"
    fleet.add("leaving", **{**OFFLINE, "ansible_connection": connection})
    fleet.add("last")

    fleet.playbook("dkg.fleet.rollout", dkg_rollout_batches=1).succeeded()

    rollout = fleet.report()["rollout"]
    assert (rollout["pending"], rollout["passed"]) == (["leaving"], ["canary", "last"])


def test_a_dry_run_within_a_limit_changes_nothing(fleet):
    homes = [fleet.add(name) for name in ("outside", "first", "second")]
    before = [home.snapshot() for home in homes]

    run = fleet.playbook("dkg.fleet.rollout", "--check", "--limit=first,second").succeeded()

    assert "Passed their gate: first, second" in run.output
    assert "outside" not in run.output
    assert [home.snapshot() for home in homes] == before
    assert not fleet.report_dir.exists()


def test_a_fleet_that_is_all_offline_is_all_pending(fleet):
    fleet.add_offline("away")
    fleet.playbook("dkg.fleet.rollout").succeeded()
    assert fleet.report()["rollout"]["pending"] == ["away"]


@pytest.mark.parametrize(
    ("variable", "value"),
    [("dkg_rollout_batches", [0, 5]), ("dkg_rollout_max_fail_percentage", 200), ("dkg_agents", ["prime", "hermez"])],
)
def test_a_wrong_variable_stops_it_before_any_change(fleet, variable, value):
    home = fleet.add("laptop")
    run = fleet.playbook("dkg.fleet.rollout", **{variable: value})
    assert run.status != 0
    assert variable in run.output
    assert not home.agent_dir.exists()


def test_two_rollouts_in_one_playbook_each_take_their_own_hosts(fleet):
    homes = [fleet.add("first"), fleet.add("second")]
    plays = [{"import_playbook": "dkg.fleet.rollout", "vars": {"dkg_hosts": hosts}} for hosts in ("first", ["second"])]
    fleet.playbook(plays).succeeded()
    assert all(home.entry.exists() for home in homes)


def test_a_canary_that_goes_offline_is_replaced_by_the_next_host(fleet):
    connection = "{{ 'ssh' if __dkg_rollout is defined else 'local' }}"
    fleet.add("leaving", **{**OFFLINE, "ansible_connection": connection})
    for name in ("next", "rest"):
        fleet.add(name)
    fleet.nodes["next"].stop()

    fleet.playbook("dkg.fleet.rollout", "-e", "dkg_rollout_batches=[1,100%]")

    rollout = fleet.report()["rollout"]
    assert (rollout["pending"], rollout["failed"], rollout["untouched"]) == (["leaving"], ["next"], ["rest"])


def test_a_removal_can_be_rolled_out(fleet):
    for name in ("first", "second"):
        fleet.add(name, installed=True)
    run = fleet.playbook("dkg.fleet.rollout", prime_adapter_state="absent").succeeded()
    assert fleet.report()["totals"]["absent"] == 2
    assert "DEPRECATION" not in run.output
    assert "Fix:" not in run.output


def test_tags_choose_among_the_roles_and_never_drop_the_gate(fleet):
    home = fleet.add("canary", dkg_agents="both")
    fleet.add("rest")
    assert fleet.playbook("dkg.fleet.rollout", "--tags=prime_adapter").status == 2
    report = fleet.report()
    assert (home.entry.exists(), report["totals"]["absent"]) == (True, 2)
    assert (report["rollout"]["failed"], report["rollout"]["untouched"]) == (["canary"], ["rest"])


def test_it_can_be_listed_without_being_run(fleet):
    fleet.add_offline("away")
    assert "away" in fleet.playbook("dkg.fleet.rollout", "--list-hosts", "--list-tasks").succeeded().output
