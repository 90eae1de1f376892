"""Ansible as people drive it: typing slips, -e, tags, another strategy and --start-at-task."""

import pytest

from tests.support.homes import read_json

pytestmark = pytest.mark.slow


def said(run):
    return " ".join(run.output.split())


def test_a_mistyped_variable_gets_one_warning_and_the_operators_own_get_none(fleet):
    for name in ("one", "two"):
        fleet.add(name, installed=True, dkg_color="blue", prime_number=7)
    slips = "prime_adapter_memory_mod=tools-only dkg_report_requires=ready dkg_polcy={}"
    output = said(fleet.playbook("dkg.fleet.report", "-e", slips).succeeded())
    nearest = ("prime_adapter_memory_mode", "dkg_report_require", "dkg_policy")
    assert [output.count(f"so it has no effect. The nearest is {name}.") for name in nearest] == [1, 1, 1]
    assert output.count("is not a variable of dkg.fleet") == 3


def test_lists_and_dictionaries_after_dash_e(fleet):
    home = fleet.add("laptop")
    typed = (
        "dkg_hosts=[laptop] dkg_agents=[prime,codex] dkg_rollout_batches=[1,100%] dkg_rollout_require=[ready,idle] "
        """prime_adapter_exclude_paths=[~/a,~/b] dkg_policy={"store_turns":false} """
        "codex_adapter_config={mcp_tools:all}"
    )
    fleet.playbook("dkg.fleet.rollout", "-e", typed).succeeded()
    prime, (codex,) = read_json(home.config), map(read_json, (home.path / ".codex").rglob("dkg.json"))
    assert (prime["exclude_paths"], prime["store_turns"]) == (["~/a", "~/b"], False)
    assert (codex["mcp_tools"], codex["store_turns"]) == ("all", False)


def test_text_that_is_no_list_is_refused_before_any_write(fleet):
    home = fleet.add("laptop")
    run = fleet.playbook("dkg.fleet.prime", "-e", "prime_adapter_import_roots=[~/a, ~/b]")
    assert (run.status, "quote a value that has a space in it" in said(run), home.config.exists()) == (2, True, False)


def test_under_the_free_strategy_a_gate_still_waits_for_every_host(fleet):
    homes = [fleet.add(name) for name in ("canary", "rest")]
    fleet.nodes["canary"].stop()
    run = fleet.controller.run("ansible-playbook", "dkg.fleet.rollout", ANSIBLE_STRATEGY="free")
    outcome = fleet.report()["rollout"]
    assert (run.status, outcome["failed"], outcome["untouched"]) == (2, ["canary"], ["rest"])
    fleet.controller.run("ansible-playbook", "dkg.fleet.prime", ANSIBLE_STRATEGY="free").succeeded()
    assert homes[1].config.exists()


def test_a_tag_chooses_the_agent_and_keeps_the_gate(fleet):
    home = fleet.add("laptop", dkg_agents=["prime", "codex"])
    run = fleet.playbook("dkg.fleet.rollout", "--tags=prime")
    assert (run.status, home.config.exists(), (home.path / ".codex").exists()) == (2, True, False)
    assert {row["agent"]: row["status"] for row in fleet.report()["rows"]} == {"prime": "idle", "codex": "absent"}


@pytest.mark.parametrize(
    ("playbook", "argument", "refusal"),
    [
        ("report", "--start-at-task=Write the report", "Run this without --start-at-task"),
        ("rollout", "--start-at-task=Line up the hosts that answered", "Run this without --start-at-task"),
        ("site", "--start-at-task=Write the report", "Run this without --start-at-task"),
        ("rollout", "--skip-tags=always", "would skip this playbook's own tasks"),
        ("offboard", "--tags=hermes", "cannot go by the tag hermes"),
    ],
)
def test_what_would_drop_a_part_of_the_job_is_refused(fleet, playbook, argument, refusal):
    home = fleet.add("laptop")
    run = fleet.playbook(f"dkg.fleet.{playbook}", argument, dkg_hosts="laptop")
    assert (bool(run.status), refusal in said(run), home.config.exists()) == (True, True, False), run.output
