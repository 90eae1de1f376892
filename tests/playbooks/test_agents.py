"""The playbook agents: all of dkg_agents in one module run."""

import shutil

import pytest

from tests.playbooks.test_roles import play, show, shown
from tests.support.coding_adapters import Adapter
from tests.support.homes import read_json, write

pytestmark = pytest.mark.slow
AGENTS = ["prime", "hermes", "claude", "codex"]


def connected(home):
    return sorted(path.name.partition("_")[0] for path in home.data.glob("agents/*"))


def test_one_run_sets_up_all_and_one_examines_all(fleet, syslog):
    policies = {"dkg_policy": {"store_turns": False}, "dkg_agent_policy": {"codex": {"store_turns": True}}}
    home = fleet.add("laptop", dkg_agents=AGENTS, environment=syslog.environment, **policies)
    results = play(show("dkg_adapter_result.results | map(attribute='agent')"))
    run = fleet.playbook([{"import_playbook": "dkg.fleet.agents"}, results], "--diff").succeeded()
    assert (shown(run), syslog.runs()) == ({"laptop": AGENTS}, 1)
    assert [read_json(Adapter(name, home).config)["store_turns"] for name in AGENTS[2:]] == [False, True]
    assert len(run.output.splitlines()) < 150, run.output

    gate = {"dkg_report_require": ["idle"], "dkg_report_forbid": ["noncompliant"]}
    run = fleet.playbook("dkg.fleet.report", "-vvv", **gate).succeeded()
    assert (len(fleet.report()["rows"]), run.output.count("Using module file")) == (4, 1)

    fleet.playbook("dkg.fleet.agents", dkg_adapter_state="absent", claude_adapter_state="present").succeeded()
    assert connected(home) == ["claude"]


def test_tags_choose_among_the_agents(fleet):
    home = fleet.add("laptop", dkg_agents=["prime", "claude", "codex"])
    fleet.playbook("dkg.fleet.agents", "--tags=codex").succeeded()
    assert connected(home) == ["codex"]
    fleet.playbook("dkg.fleet.agents", "--skip-tags=prime_adapter").succeeded()
    assert connected(home) == ["claude", "codex"]


def test_a_roles_template_is_what_makes_dkg_json(fleet):
    collection, home = fleet.controller.collections / "ansible_collections/dkg/fleet", fleet.add("laptop")
    for name in ("roles", "plugins"):  # the plugins find the roles by their own path
        source = (collection / name).resolve()
        (collection / name).unlink()
        shutil.copytree(source, collection / name)
    template = collection / "roles/prime_adapter/templates/dkg.json.j2"
    write(template, template.read_text().replace("prime_adapter_context_graph", "inventory_hostname"))
    fleet.playbook("dkg.fleet.prime").succeeded()
    assert read_json(home.config)["context_graph"] == "laptop"
