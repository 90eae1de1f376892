"""The tarball that `make dist` builds, before Galaxy's importer and Ansible's sanity tests."""

import json
import re
import subprocess
import sys

import pytest

from scripts.dist import web_address
from tests.collection.sanity import BY_HAND, Collection
from tests.support.homes import ROOT, Home, read_json, write
from tests.support.packages import commit_all, copy_checkout

pytestmark = pytest.mark.slow

ADDRESS = "https://git.example/team/fleet"


def dist(source, output, **variables):
    command, environment = [sys.executable, ROOT / "scripts/dist.py", output], Home(output).environ(**variables)
    return subprocess.run(command, cwd=source, env=environment, input="", capture_output=True, text=True)


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    source, output = copy_checkout(tmp_path_factory.mktemp("source")), tmp_path_factory.mktemp("dist")
    commit_all(source)
    write(source / "hosts.yml", "# Not tracked\n")
    subprocess.run(["git", "remote", "add", "origin", "git@git.example:team/fleet.git"], cwd=source, check=True)
    done = dist(source, output)
    assert done.returncode == 0, done.stderr
    return next(output.glob("*.tar.gz"))


@pytest.fixture
def collection(tarball, tmp_path):
    unpacked = Collection(tmp_path)
    unpacked.path.mkdir(parents=True)
    subprocess.run(["tar", "-xf", tarball, "-C", unpacked.path], check=True)
    return unpacked


def test_the_tarball_has_the_remotes_address_and_only_tracked_files(collection):
    assert read_json(collection.path / "MANIFEST.json")["collection_info"]["repository"] == ADDRESS
    assert not (collection.path / "hosts.yml").exists()


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        (ADDRESS, ADDRESS),
        ("https://dev:made-up@git.example/team/fleet.git/", ADDRESS),
        ("https://git.example:8443/fleet", "https://git.example:8443/fleet"),
        ("ssh://git@git.example:2222/team/fleet.git", ADDRESS),
        ("git.example:/team/fleet", ADDRESS),
        ("/srv/git/fleet", None),
        ("file:///srv/git/fleet", None),
        ("", None),
    ],
)
def test_a_remote_becomes_a_public_address(remote, address):
    assert web_address(remote) == address


def test_without_a_remote_the_address_must_be_given(tmp_path):
    source, output = copy_checkout(tmp_path / "source"), tmp_path / "dist"
    commit_all(source)
    refused = dist(source, output)
    assert (refused.returncode, "REPOSITORY=" in refused.stderr, output.exists()) == (1, True, False)
    assert dist(source, output, REPOSITORY=ADDRESS).returncode == 0


def test_galaxys_importer_accepts_it_without_a_warning(collection, tarball):
    done = collection.run("python", "-m", "galaxy_importer.main", tarball)
    # The importer gives ansible-lint a collections path one level too deep, so it never finds a playbook by full name.
    output = re.sub(r"WARNING: ERROR +Failed to find dkg\.fleet\.\w+ playbook\.", "", done.stdout + done.stderr)
    assert (done.returncode, "WARNING" in output, "ERROR" in output) == (0, False, False), output


@pytest.mark.parametrize("name", BY_HAND)
def test_sanity(collection, name):
    complaints = BY_HAND[name](collection)
    assert not complaints, complaints


def test_ansible_doc_lists_a_private_module_only_if_it_runs_on_the_target_and_says_so(collection):
    """Only a name with two underscores would hide those, and Galaxy refuses such a name."""
    listed = json.loads(collection.run("ansible-doc", "--list", "--json", "dkg.fleet").stdout)
    assert sorted(listed) == sorted(f"dkg.fleet.{path.stem}" for path in ROOT.glob("plugins/modules/*.py"))
    assert all(about.startswith("Private") == name.startswith("dkg.fleet._") for name, about in listed.items())


def test_the_changelog_page_is_current(collection):
    assert not collection.complaints("antsibull-changelog", "lint-changelog-yaml", "changelogs/changelog.yaml")
    write(collection.path / "galaxy.yml", (ROOT / "galaxy.yml").read_bytes())
    assert not collection.complaints("antsibull-changelog", "generate")
    assert (collection.path / "CHANGELOG.md").read_text() == (ROOT / "CHANGELOG.md").read_text()
