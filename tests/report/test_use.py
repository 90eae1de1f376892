"""Use is counted for the fleet, and never for a person."""

import pytest

from plugins.module_utils._shared.usage import last_weeks
from tests.coding_agents.support import Host, settle
from tests.support.reports import host, report, result

BEFORE, WEEK = last_weeks()[-2:]


def users(count, **weeks):
    """Each has two agents. The first alone was given fixes, and used Codex."""

    def use(number):
        own = {
            "agents": ["prime", *["codex"] * (not number)],
            "recalls": 7654,
            "digests": 1,
            "fixes": 4321 * (not number),
        }
        return {WEEK: own, **({BEFORE: own} if number < 4 else {}), **weeks}

    return {f"h{n}": host(*(result("idle", agent, use=use(n)) for agent in ("prime", "hermes"))) for n in range(count)}


def test_only_totals_of_five_accounts_are_written_and_a_smaller_run_loses_none(tmp_path):
    for count in (6, 5, 1):
        done = report(tmp_path, users(count), inventory=users(6))
        totals = {"accounts": 6, "agents": {"prime": 6}, "recalls": 6 * 7654, "digests": 6, "fixes": None}
        assert done.stored["use"] == {**dict.fromkeys(last_weeks()), WEEK: totals}
        written = done.output + "".join(path.read_text() for path in tmp_path.iterdir())
        assert ": 7654" not in written
        assert all("use" not in row for row in done.stored["rows"])
    series = [line for line in (tmp_path / "report.prom").read_text().splitlines() if line.startswith("dkg_fleet_use")]
    assert series == [
        "dkg_fleet_use_accounts 6",
        'dkg_fleet_use_agent_accounts{agent="prime"} 6',
        'dkg_fleet_use_served{kind="recalls"} 45924',
        'dkg_fleet_use_served{kind="digests"} 6',
    ]


@pytest.mark.slow
def test_real_use_reaches_the_report_and_no_log(fleet):
    homes = [fleet.add(f"h{number}", dkg_agents="claude") for number in range(5)]
    fleet.playbook("dkg.fleet.agents").succeeded()
    for home in homes:
        Host(home, "claude").turn("The staging database is called heron.")
        assert "heron" in Host(home, "claude").prompt("What is the staging database called?")
        settle(home)
    assert '"recalls"' not in fleet.playbook("dkg.fleet.report", "-vvv").succeeded().output
    week = fleet.report()["use"][WEEK]
    assert (week["accounts"], week["agents"], week["recalls"]) == (5, {"claude": 5}, 5)
