"""Claude Code and Codex in the playbooks."""

import pytest

from tests.support.coding_adapters import Adapter
from tests.support.command import dkg_fleet
from tests.support.homes import read_json, write

pytestmark = pytest.mark.slow


def test_a_rollout_then_a_role_then_the_report_then_offboard(fleet):
    home = fleet.add("laptop", dkg_agents=["claude", "codex"], codex_adapter_agent_dir="~/work/codex")
    claude, report = Adapter("claude", home).use(), fleet.controller.path / "dkg-report/report.json"
    before = claude.snapshot()

    def rows():
        return sorted((row["agent"], row["status"], row["flags"]) for row in read_json(report)["rows"])

    rollout = fleet.playbook("dkg.fleet.rollout", dkg_policy={"store_turns": False}).succeeded()
    assert "type /hooks in Codex" in " ".join(rollout.output.split())
    assert (read_json(report)["rollout"]["passed"], rows()) == (
        ["laptop"],
        [("claude", "idle", []), ("codex", "idle", [])],
    )
    assert (claude.is_hooked_up, read_json(claude.config)["store_turns"]) == (True, False)

    fleet.playbook("dkg.fleet.claude", claude_adapter_mcp_tools="all").succeeded()
    fleet.playbook("dkg.fleet.report", dkg_policy={"mcp_tools": "all"}).succeeded()
    assert rows() == [("claude", "idle", []), ("codex", "idle", ["noncompliant"])]

    fleet.playbook("dkg.fleet.offboard", dkg_hosts="laptop", dkg_agents="prime", codex_adapter_agent_dir="").succeeded()
    assert claude.snapshot() == before


def test_auto_connects_what_each_account_has_and_picks_up_a_new_agent(fleet):
    home, bare = fleet.add("laptop", dkg_agents="auto"), fleet.add("bare", dkg_agents="gemini, copilot, opencode")
    before = bare.snapshot()
    write(home.path / ".gemini/settings.json", {})

    def connected():
        fleet.playbook("dkg.fleet.rollout").succeeded()
        return [
            (row["host"], row["agent"], row["rollout"]) for row in fleet.report()["rows"] if row["status"] != "absent"
        ]

    assert connected() == [("laptop", "gemini", "passed")]
    write(home.path / ".config/opencode/opencode.json", {})
    assert connected() == [("laptop", "gemini", "passed"), ("laptop", "opencode", "passed")]
    assert (bare.snapshot(), (home.path / ".claude").exists()) == (before, False)
    assert "opencode: connected" in dkg_fleet(home, "status").stdout

    fleet.playbook("dkg.fleet.offboard", dkg_hosts="laptop").succeeded()
    assert not [path for path in home.snapshot() if "dkg" in path and path.startswith((".gemini", ".config"))]
