"""`cli_version`, with the real npm and a registry of the test's own."""

import jsonschema
import pytest

from tests.modules.node.machine import PACKAGE, RECORDED_VERSION, stand_in
from tests.support.crashes import killed_runs
from tests.support.homes import ROOT, read_json, write


def fake(machine, program, script):
    write(machine.command.with_name(program), f"#!/bin/sh\n{script}\n", 0o755)


def seed_package(machine, *homes):
    """As npm leaves it. With `homes`, as we installed it for them."""
    prefix = machine.home.path / ".local"
    write(prefix / "lib/node_modules" / PACKAGE / "dkg", stand_in("10.0.18", machine.interpreter), 0o755)
    (prefix / "bin").mkdir()
    (prefix / "bin/dkg").symlink_to(f"../lib/node_modules/{PACKAGE}/dkg")
    if homes:
        write(prefix / "lib/dkg-fleet-command.json", {"formatVersion": 1, "dkgHomes": list(map(str, homes))})
    return prefix


@pytest.mark.slow
def test_a_service_is_installed_upgraded_rolled_back_and_removed(machine, manager):
    machine.command.unlink()
    result = machine.converge(cli_version="10.0.17", service=True)
    assert result["steps"][0].startswith("install @origintrail-official/dkg@10.0.17")
    assert read_json(machine.config)["autoUpdate"] == {"enabled": False}
    prefix, secrets = machine.home.path / ".local", machine.secrets()
    assert machine.processes()["daemon-foreground-worker"].environ()["npm_config_prefix"] == str(prefix)
    schema = read_json(ROOT / "schemas/node-command.schema.json")
    jsonschema.validate(read_json(prefix / "lib/dkg-fleet-command.json"), schema)

    for version in ("10.0.18", "10.0.17"):
        result = machine.converge(cli_version=version, service=True)
        assert [step.split()[0] for step in result["steps"]] == ["install", "stop", "start"]
        assert result["version"] == machine.status()["version"] == version

    result = machine.converge(state="absent", cli_version="10.0.17", service=True)
    assert (result["started"], machine.processes(), manager.running) == (False, {}, {})
    assert {path.name for path in machine.home.path.iterdir()} == {".dkg", ".npm"}
    assert machine.secrets() == secrets


@pytest.mark.parametrize("state", ["started", "configured"])
def test_a_node_that_runs_another_version_than_its_command_is_restarted(machine, state):
    """As after a run that was killed between the install and the restart."""
    assert machine.run().succeeded()["version"] == RECORDED_VERSION
    seed_package(machine)
    assert machine.converge(state=state, cli_version="10.0.18")["version"] == "10.0.18"
    assert machine.status()["version"] == "10.0.18"
    assert machine.registry.requests == []


def test_a_node_that_starts_as_another_version_is_a_failure(machine):
    machine.behave(reported_version="10.0.3")
    assert "but runs 10.0.3" in machine.run(cli_version=RECORDED_VERSION)["msg"]


def test_a_command_that_we_did_not_install_stays(machine):
    prefix = seed_package(machine)
    machine.run(cli_version="10.0.18").succeeded()
    assert "npm uninstall" in machine.converge(state="absent").warnings
    assert ((prefix / "bin/dkg").exists(), machine.processes()) == (True, {})


def test_a_failed_install_does_not_make_the_developers_command_ours(machine):
    prefix = seed_package(machine)
    fake(machine, "npm", "false")
    assert machine.run(cli_version="10.0.17").failed
    machine.converge(state="absent")
    assert (prefix / "bin/dkg").exists()


def test_the_command_goes_with_the_last_node_and_nothing_else_does(machine):
    prefix = seed_package(machine, machine.dkg_home)
    theirs = [write(prefix / "bin/mine", ""), write(prefix / "lib/node_modules/mine/index.js", "")]
    for dkg_home in ("~/.dkg", "~/.dkg-2"):
        machine.converge(state="configured", cli_version="10.0.18", dkg_home=dkg_home)
    assert "stays, for the node in" in machine.converge(state="absent").warnings
    assert (prefix / "bin/dkg").exists()
    machine.converge(state="absent", dkg_home="~/.dkg-2", environment={"PATH": str(machine.folder / "empty")})
    assert sorted(path for path in prefix.rglob("*") if not path.is_dir()) == theirs


def test_a_removal_that_is_killed_at_any_point_is_finished_by_the_next(machine):
    prefix = seed_package(machine, machine.dkg_home)
    for _ in killed_runs("dkg_node", machine.home, **machine.arguments(state="absent")):
        machine.run(state="absent").succeeded()
        assert [path for path in prefix.rglob("*") if not path.is_dir()] == []


@pytest.mark.slow
def test_a_version_that_npm_does_not_have(machine):
    result = machine.run(cli_version="10.0.99")
    assert "No matching version found for @origintrail-official/dkg@10.0.99" in result["msg"]
    assert not machine.dkg_home.exists()


def test_the_right_version_is_left_wherever_it_is(machine):
    machine.converge(state="configured", cli_version=RECORDED_VERSION)
    assert machine.registry.requests == []


@pytest.mark.parametrize("version", ["v20.19.0", "v22.12.9", "v23.0.0", "v23.3.1", "nonsense"])
def test_an_unsuitable_node_is_refused_first(machine, version):
    fake(machine, "node", f"echo {version}")
    message = machine.refusal(cli_version="10.0.18")
    assert "needs Node.js 22.13" in message
    assert version.replace("nonsense", "an unknown version") in message
    assert machine.registry.requests == []


@pytest.mark.parametrize("version", ["v22.13.0", "v23.4.0", "v24.0.0"])
def test_a_suitable_node_passes(machine, version):
    fake(machine, "node", f"echo {version}")
    assert machine.run(cli_version="10.0.18", check=True).succeeded()["steps"][0].startswith("install")


def test_a_missing_node_or_npm_is_named(machine):
    arguments = {"cli_version": "10.0.18", "environment": {"PATH": str(machine.command.parent)}}
    assert "The node command was not found" in machine.refusal(**arguments)
    fake(machine, "node", "echo v24.0.0")
    assert "The npm command was not found" in machine.refusal(**arguments)


def test_an_install_that_did_not_take_is_a_failure(machine):
    fake(machine, "node", "echo v24.0.0")
    fake(machine, "npm", "true")
    assert "does not say 10.0.18" in machine.run(cli_version="10.0.18")["msg"]
