"""With `use_node: false`, the store is the whole product."""

import os

import pytest

from tests.coding_agents.support import Host
from tests.support.command import dkg_fleet
from tests.support.homes import read_json, write
from tests.support.playbooks import Controller

pytestmark = pytest.mark.slow

AGENTS = ["prime", "hermes", "claude", "codex"]
FACT = "The staging database is called heron."


def test_site_is_green_with_no_node_and_no_nodejs_and_memory_works(home, tmp_path):
    ran = tmp_path / "ran"
    for name in ("node", "npm", "dkg"):
        write(tmp_path / "bin" / name, f"#!/bin/sh\ntouch {ran}; exit 127\n", 0o755)
    environment = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{home.environ()['PATH']}"}
    controller = Controller(tmp_path / "controller").add_host("laptop", home, environment=environment)
    run = controller.playbook("dkg.fleet.site", dkg_agents=AGENTS, dkg_policy={"use_node": False}).succeeded()

    report = read_json(controller.path / "dkg-report/report.json")
    assert (report["rollout"]["passed"], [row["status"] for row in report["rows"]]) == (["laptop"], ["idle"] * 4)
    advice = [check["name"] for row in report["rows"] for check in row["checks"] if not check["ok"]]
    assert advice == ["trust"]  # which only the developer can give, in Codex
    assert (ran.exists(), home.dkg_home.exists(), run.output.count("WARNING")) == (False, False, 1)

    claude = Host(home, "claude")
    claude.turn(FACT)
    assert "heron" in Host(home, "codex").prompt("What is the staging database called?")
    claude.configure(mcp_tools="all")
    with claude.server() as client:
        assert set(client.tools()) == {"dkg_memory", "memory_get", "memory_search"}
    verbs = [
        ["status"],
        ["export", "a.jsonl"],
        ["erase", "--all", "--yes"],
        ["import", "a.jsonl", "--erased"],
        ["sync"],
    ]
    assert [dkg_fleet(home, *words).returncode for words in verbs] == [0] * 5
    assert FACT in dkg_fleet(home, "search", "staging").stdout
