"""Running the real ansible-playbook on this checkout, with scratch homes as its hosts."""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.homes import ROOT, Home, write

# CI runs the tests again with the oldest Python as the target's, and with the newest ansible-core.
TARGET_PYTHON = os.environ.get("TARGET_PYTHON", sys.executable)
_SHIPPED = ("extension", "galaxy.yml", "meta", "playbooks", "plugins", "roles", "schemas", "vendor")


def link_collection(collections: Path, source: Path = ROOT):
    """Make the checkout importable as dkg.fleet. Linking its parts, not its root, avoids a loop."""
    folder = collections / "ansible_collections" / "dkg" / "fleet"
    folder.mkdir(parents=True, exist_ok=True)
    for name in _SHIPPED:
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(source / name)
    return collections


@dataclass
class Run:
    status: int
    output: str

    def succeeded(self):
        assert self.status == 0, self.output
        return self


class Controller:
    """A scratch folder with its own HOME, from which Ansible runs."""

    def __init__(self, path: Path, source: Path = ROOT):
        self.path = path
        self.collections = link_collection(path / "collections", source)
        self.hosts = {}

    def add_host(self, name, home, *, environment=None, python=TARGET_PYTHON, **variables):
        """A host that is this machine with another home, reached through a wrapper around its interpreter."""
        assignments = [f"{key}={value}" for key, value in {"HOME": home.path, **(environment or {})}.items()]
        command = f"exec env {shlex.join(assignments)} {python}"
        wrapper = write(self.path / "hosts" / name, f'#!/bin/sh\n{command} "$@"\n', 0o755)
        self.hosts[name] = {"ansible_connection": "local", "ansible_python_interpreter": str(wrapper), **variables}
        return self

    def run(self, program, *arguments, **environment):
        settings = {
            "ANSIBLE_COLLECTIONS_PATH": str(self.collections),
            "ANSIBLE_INVENTORY": str(write(self.path / "inventory.json", {"all": {"hosts": self.hosts}})),
            "ANSIBLE_REMOTE_TMP": str(self.path / "remote"),
            "ANSIBLE_NOCOLOR": "1",
            "PYTHONWARNINGS": "ignore:DSA is deprecated",  # ansible-core 2.19 beside a newer cryptography
            **environment,
        }
        done = subprocess.run(
            [program, *map(str, arguments)],
            cwd=self.path,
            env=Home(self.path).environ(**settings),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        return Run(done.returncode, done.stdout)

    def playbook(self, playbook, *arguments, **variables):
        """`playbook` is a name, a path, or a list of plays. Variables go through a file, which Ansible never echoes."""
        if isinstance(playbook, list):
            playbook = write(self.path / "playbook.yml", json.dumps(playbook))
        extra = write(self.path / "variables.json", variables)
        return self.run("ansible-playbook", playbook, f"--extra-vars=@{extra}", *arguments)


def provision(home, **variables):
    """Run dkg.fleet.prime for this home."""
    controller = Controller(home.path.with_name(f"{home.path.name}-controller")).add_host("laptop", home)
    return controller.playbook("dkg.fleet.prime", **variables).succeeded()
