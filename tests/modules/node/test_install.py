"""`cli_version`, with the real npm and a registry of the test's own."""

import pytest

from tests.modules.node.machine import RECORDED_VERSION
from tests.support.homes import read_json, write


def fake(machine, program, script):
    write(machine.command.with_name(program), f"#!/bin/sh\n{script}\n", 0o755)


@pytest.mark.slow
def test_the_pinned_version_is_installed_and_starts_the_node(machine):
    machine.command.unlink()
    result = machine.converge(cli_version="10.0.18")
    assert result["steps"][0].startswith("install @origintrail-official/dkg@10.0.18")
    assert result["started"]
    assert (machine.home.path / ".local" / "bin" / "dkg").exists()
    assert read_json(machine.config)["autoUpdate"] == {"enabled": False}
    assert machine.converge(state="stopped")["changed"]


@pytest.mark.slow
def test_another_version_is_superseded_and_its_node_left_running(machine):
    machine.run().succeeded()
    result = machine.converge(cli_version="10.0.18")
    assert len(result["steps"]) == 1
    assert "keeps running its old version" in result.warnings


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
