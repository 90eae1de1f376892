"""dkg_knowledge in the playbooks: by group, refused before any host, flagged when behind, and in the real agents."""

import pytest

from tests.coding_agents.support import settle
from tests.support.coding_agents import Claude, Codex
from tests.support.homes import write

pytestmark = pytest.mark.slow

PINNED = "---\npinned: true\n---\n"
AGENTS = {"dkg_agents": ["claude", "codex"], "dkg_policy": {"use_node": False}}


def test_a_convention_reaches_the_real_agents_changes_and_goes(fleet, model, tmp_path):
    home, file = fleet.add("ann"), tmp_path / "acme" / "names.md"
    variables = {**AGENTS, "dkg_knowledge": [str(file.parent)]}

    def deployed():
        fleet.playbook("dkg.fleet.agents", **variables).succeeded()
        requests = [program(home, model).ask("Hello") for program in (Claude, Codex)]
        settle(home)
        return [[word for word in ("herons", "ospreys") if word in request] for request in requests]

    write(file, f"{PINNED}Name services after herons.")
    assert deployed() == [["herons"]] * 2
    write(file, f"{PINNED}Name services after ospreys.")
    fleet.playbook("dkg.fleet.report", **variables)
    assert ["knowledge" in row["flag_reasons"]["outdated"] for row in fleet.report()["rows"]] == [True, True]
    assert deployed() == [["ospreys"]] * 2
    file.unlink()
    assert deployed() == [[], []]


def test_one_hosts_bad_file_stops_the_run_before_any_is_touched(fleet, tmp_path):
    homes = [fleet.add(name) for name in ("ann", "bob")]
    fleet.controller.hosts["bob"]["dkg_knowledge"] = [str(write(tmp_path / "bad.md", "---\npinned: 7\n---\n"))]
    before = [home.snapshot() for home in homes]
    run = fleet.playbook("dkg.fleet.agents", **AGENTS)
    assert (run.status != 0, "bad.md, line 2" in " ".join(run.output.split())) == (True, True), run.output
    assert [home.snapshot() for home in homes] == before
