"""The collection as users get it: outside the checkout, from a tarball or a git URL."""

import re
import shlex
import tarfile

import pytest

from tests.support.command import dkg_fleet
from tests.support.fleet import Fleet
from tests.support.homes import ROOT, Home, write
from tests.support.packages import commit_all, copy_checkout

pytestmark = pytest.mark.slow


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as hosts:
        hosts.controller.collections = tmp_path / "installed"
        yield hosts


def build(fleet, source):
    output = source.with_name(f"{source.name}-built")
    fleet.controller.run("ansible-galaxy", "collection", "build", source, "--output-path", output).succeeded()
    return next(output.iterdir())


def install(fleet, source):
    fleet.controller.run("ansible-galaxy", "collection", "install", "--offline", "--force", source).succeeded()


def test_the_tarball_holds_nothing_of_development(fleet, tmp_path):
    source = copy_checkout(tmp_path / "source")
    for name in (".venv", ".build", ".sandbox", "node_modules", "plugins/modules/__pycache__"):
        write(source / name / "stray", "")
    with tarfile.open(build(fleet, source)) as tarball:
        names = tarball.getnames()
    assert "extension/prime/loader.ts" in names
    assert [name for name in names if name.startswith("tests") or name.endswith(("stray", ".lock"))] == []


def test_a_rollout_from_a_tarball_can_go_forward_and_back(fleet, tmp_path):
    home, source = fleet.add("laptop"), copy_checkout(tmp_path / "earlier")
    later = copy_checkout(tmp_path / "later")
    write(later / "extension/prime/feature.ts", "export {};\n")
    write(later / "extension/dkg_fleet/feature.py", "")
    tarballs, releases = [build(fleet, source), build(fleet, later)], []
    for tarball in (*tarballs, tarballs[0]):
        install(fleet, tarball)
        fleet.playbook("dkg.fleet.rollout").succeeded()
        releases.append(home.release)
    assert releases[0] == releases[2] != releases[1]
    assert sorted(home.release.parent.iterdir()) == sorted(releases[1:])


@pytest.mark.parametrize("form", ["git", "tarball"])
def test_the_readmes_commands_connect_the_readers_own_agents_and_undo_that(form, fleet, tmp_path):
    source, home = copy_checkout(tmp_path / "source"), Home(fleet.controller.path)
    commit_all(source)
    install(fleet, f"git+{source.as_uri()}" if form == "git" else build(fleet, source))
    settings = write(home.path / ".claude/settings.json", '{"theme": "dark"}')
    connect, undo = re.findall(r"^ansible-playbook dkg.fleet.agents .*", (ROOT / "README.md").read_text(), re.MULTILINE)
    fleet.controller.run(*shlex.split(connect)).succeeded()
    status = dkg_fleet(home, "status")
    assert (status.returncode, re.findall(r"(\w+): connected", status.stdout)) == (0, ["claude"])
    fleet.controller.run(*shlex.split(undo)).succeeded()
    assert (settings.read_text(), (home.path / ".local/bin/dkg-fleet").exists()) == ('{"theme": "dark"}', False)
