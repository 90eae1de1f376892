import getpass
import re

import pytest

from tests.support.command import dkg_fleet
from tests.support.fleet import OFFLINE, Fleet, edit_json
from tests.support.homes import read_json, write

pytestmark = pytest.mark.slow

APPLES_STUB = "sh -c 'echo xcode-select: note: No developer tools were found, requesting install. >&2; exit 1'"
LOST_EARLIER = {"hosts": "lost,well", "gather_facts": False, "tasks": [{"raw": "true"}]}


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("fleet")) as fleet:
        fleet.add_offline("away", prime_adapter_users=["dev", "ops"])
        fleet.add_offline("lost", ansible_user="ada")
        dkg_fleet(fleet.add("well", installed=True, prime_adapter_bridge_token="{{ in_a_closed_vault }}"), "pause")
        edit_json(fleet.add("edited", installed=True).config, allow_direct_publish=True)
        fleet.add("lax", installed=True, dkg_policy={"store_turns": False})
        write(fleet.add("new").path / ".hermes/.dkg-adapter-hermes/installed.json", {})
        fleet.add("mac", python=APPLES_STUB)
        before = {name: home.snapshot() for name, home in fleet.homes.items()}
        plays = [LOST_EARLIER, {"import_playbook": "dkg.fleet.report"}]
        fleet.run = fleet.playbook(plays, "-e", "dkg_report_forbid=noncompliant,outdated")
        assert {name: home.snapshot() for name, home in fleet.homes.items()} == before
        yield fleet


def test_every_host_and_user_has_a_row_worst_first(reported):
    me = getpass.getuser()
    assert [(row["host"], row["user"], row["status"], row["flags"]) for row in reported.report()["rows"]] == [
        ("edited", me, "drifted", ["noncompliant"]),
        ("lax", me, "idle", ["noncompliant"]),
        ("mac", None, "failed", []),
        ("new", me, "absent", ["unlisted"]),
        ("away", "dev", "unreachable", []),
        ("away", "ops", "unreachable", []),
        ("lost", None, "unreachable", []),
        ("well", me, "idle", ["paused"]),
    ]
    assert "7 hosts: 4 to attend to, 2 offline, 1 working" in reported.run.output
    assert re.search("lost +ada +prime +unreachable", reported.run.output)
    assert "Fix: This Mac's python3 is only Apple's stub." in reported.run.output


def test_the_recap_charges_the_hosts_that_fail_the_gate(reported):
    assert reported.run.status != 0
    assert re.findall(r"(\w+) +: ok=.* failed=1", reported.run.output) == ["edited", "lax"]


def test_no_token_is_in_it(reported):
    everything = "".join(path.read_text() for path in reported.report_dir.iterdir()) + reported.run.output
    assert read_json(reported.homes["edited"].config)["bridge_token"] not in everything


@pytest.mark.parametrize(("require", "status"), [(["ready", "idle"], 2), ("idle,unreachable", 0)])
def test_the_exit_status_can_gate_a_pipeline(fleet, require, status):
    fleet.add_offline("away")
    fleet.add("well", installed=True)
    run = fleet.playbook("dkg.fleet.report", dkg_report_require=require)
    assert run.status == status, run.output
    assert len(fleet.report()["rows"]) == 2


def test_a_connection_that_hangs_is_waited_for_once_and_closed(fleet, tmp_path):
    log = tmp_path / "calls"
    script = f'#!/bin/sh\necho "$*" >>{log}\ncase "$*" in *"-O "*) exit 0;; esac\nexec sleep 20\n'
    hanging = {**OFFLINE, "ansible_ssh_executable": str(write(tmp_path / "ssh", script, 0o755))}
    fleet.controller.hosts["gone"] = {**hanging, "dkg_agents": "both", "ansible_ssh_extra_args": "-o Compression=no"}

    fleet.playbook("dkg.fleet.report", dkg_health_timeout=5).succeeded()

    rows, (attempt, *closing) = fleet.report()["rows"], log.read_text().splitlines()
    assert [(row["status"], row["checks"][0]["detail"]) for row in rows] == [
        ("unreachable", "The host did not answer within 5 seconds.")
    ] * 2
    assert "-o Compression=no -o ServerAliveInterval=10" in attempt
    assert [re.search(r"-O (\w+)", call)[1] for call in closing] == ["check", "stop"]


def test_each_agent_and_profile_has_its_own_row(fleet):
    fleet.add_offline("away", dkg_agents="both", hermes_adapter_profiles="default, work")
    fleet.add_offline("shared", dkg_agents="hermes", hermes_adapter_users=["dev"], hermes_adapter_profile="work")
    write(fleet.add("laptop", dkg_agents=["prime", "hermes"]).path / ".hermes/config.yaml", "model: scripted\n")

    fleet.playbook("dkg.fleet.rollout").succeeded()

    me = getpass.getuser()
    assert [(r["host"], r["user"], r["agent"], r["profile"], r["status"]) for r in fleet.report()["rows"]] == [
        ("away", None, "prime", None, "unreachable"),
        ("away", None, "hermes", "default", "unreachable"),
        ("away", None, "hermes", "work", "unreachable"),
        ("shared", "dev", "hermes", "work", "unreachable"),
        ("laptop", me, "prime", None, "idle"),
        ("laptop", me, "hermes", "default", "idle"),
    ]


def test_a_variable_may_use_a_roles_default_and_a_broken_one_fails_only_its_own_rows(fleet):
    fleet.add("well", installed=True, prime_adapter_agent_dir="{{ prime_adapter_dkg_home or '~/.prime/agent' }}")
    fleet.add("folder", prime_adapter_agent_dir="{{ no_such_folder }}")
    fleet.add("users", prime_adapter_users="{{ no_such_users }}")
    fleet.add("account", prime_adapter_users=["not a name"])

    fleet.playbook("dkg.fleet.report").succeeded()

    *failed, well = fleet.report()["rows"]
    assert (well["host"], well["status"]) == ("well", "idle")
    for row, cause in zip(failed, ("no_such_folder", "no_such_users", "not a plain account name"), strict=True):
        assert (row["agent"], row["status"]) == ("prime", "failed")
        assert cause in row["checks"][0]["detail"]
