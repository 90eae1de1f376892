"""A few scratch homes as a fleet, each with the node's double."""

import contextlib
import json

import jsonschema

from tests.doubles.node import DkgNode
from tests.support.homes import ROOT, Home, read_json, write
from tests.support.modules import run_module
from tests.support.playbooks import TARGET_PYTHON, Controller
from tests.support.sshd import reserve_port

OFFLINE = {"ansible_connection": "ssh", "ansible_ssh_executable": str(ROOT / "tests/doubles/offline-ssh")}


class Fleet(contextlib.ExitStack):
    """Its hosts are reached through `ssh`, an SshHosts, if there is one."""

    def __init__(self, path, ssh=None):
        super().__init__()
        self.path, self.ssh = path, ssh
        self.controller = Controller(path / "controller")
        self.homes, self.nodes = {}, {}

    def add(self, name, *, installed=False, python=TARGET_PYTHON, environment=None, network=None, **variables):
        home = self.homes[name] = Home(self.path / name)
        self.nodes[name] = self.enter_context(
            DkgNode(home.dkg_home, home.agent_dir, network=network, name=network and name)
        )
        # Health would otherwise knock at Hermes' default port.
        variables.setdefault("hermes_adapter_gateway_url", f"http://127.0.0.1:{reserve_port(self)}")
        if self.ssh:
            self.controller.hosts[name] = {**self.ssh.start(home, python), **variables}
        else:
            self.controller.add_host(name, home, python=python, environment=environment, **variables)
        if installed:
            run_module("prime_adapter", home).succeeded()
        return home

    def add_offline(self, name, **variables):
        self.controller.hosts[name] = {**(self.ssh.offline() if self.ssh else OFFLINE), **variables}

    def playbook(self, *arguments, **variables):
        return self.controller.playbook(*arguments, **variables)

    @property
    def report_dir(self):
        return self.controller.path / "dkg-report"

    def report(self):
        report = read_json(self.report_dir / "report.json")
        validate(report, "report")
        return report


def validate(value, schema):
    jsonschema.validate(value, json.loads((ROOT / "schemas" / f"{schema}.schema.json").read_bytes()))


def edit_json(path, **changes):
    write(path, {**read_json(path), **changes})
