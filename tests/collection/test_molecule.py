"""The Molecule scenarios, over real ssh."""

import os
import subprocess

import pytest

from tests.support.homes import ROOT, Home
from tests.support.playbooks import link_collection
from tests.support.sshd import SSHD

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not SSHD, reason="needs sshd")]


def molecule(tmp_path, scenario, *wrapper):
    environment = Home(tmp_path).environ(ANSIBLE_COLLECTIONS_PATH=str(link_collection(tmp_path / "collections")))
    environment["PATH"] += f"{os.pathsep}/usr/sbin"
    command = [*wrapper, "molecule", "test", "-s", scenario]
    done = subprocess.run(command, cwd=ROOT, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "no hosts matched" not in done.stdout


@pytest.mark.parametrize("scenario", ["default", "hermes", "fleet", "team"])
def test_scenario(tmp_path, scenario):
    molecule(tmp_path, scenario)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to make accounts")
def test_accounts(tmp_path):
    molecule(tmp_path, "accounts", "sh", "molecule/accounts/host.sh")
