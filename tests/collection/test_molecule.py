"""The Molecule scenarios, over real ssh."""

import os
import subprocess

import pytest

from tests.support.homes import ROOT, Home, write
from tests.support.playbooks import link_collection
from tests.support.sshd import SSHD

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not SSHD, reason="needs sshd")]


def run_molecule(tmp_path, *command):
    environment = Home(tmp_path).environ(ANSIBLE_COLLECTIONS_PATH=str(link_collection(tmp_path / "collections")))
    environment["PATH"] = os.pathsep.join([str(tmp_path / "bin"), environment["PATH"], "/usr/sbin"])
    return subprocess.run(command, cwd=ROOT, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def molecule(tmp_path, scenario, *wrapper):
    done = run_molecule(tmp_path, *wrapper, "molecule", "test", "-s", scenario)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "no hosts matched" not in done.stdout


@pytest.mark.parametrize("scenario", ["default", "hermes", "fleet", "team"])
def test_scenario(tmp_path, scenario):
    molecule(tmp_path, scenario)


def test_an_sshd_that_does_not_start_fails_with_its_cause(tmp_path):
    write(tmp_path / "bin/sshd", "#!/bin/sh\necho No quagga was found >&2; exit 255\n", 0o755)
    done = run_molecule(tmp_path, "molecule", "create", "-s", "default")
    assert done.returncode
    assert "sshd did not start: No quagga was found" in done.stdout + done.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to hide /run")
def test_the_hosts_start_where_the_systems_sshd_never_ran(tmp_path):
    with_empty_run = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o mode=755 tmpfs /run && exec "$@"', "sh"]
    done = run_molecule(tmp_path, *with_empty_run, "molecule", "create", "-s", "default")
    run_molecule(tmp_path, "molecule", "destroy", "-s", "default")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to make accounts")
def test_accounts(tmp_path):
    molecule(tmp_path, "accounts", "sh", "molecule/accounts/host.sh")
