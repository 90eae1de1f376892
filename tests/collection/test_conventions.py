"""The ecosystem's own checks, on the checkout. test_galaxy.py has those that run on the tarball."""

import re
import shutil
import subprocess
import sys

import pytest
import yaml

from plugins.plugin_utils._action import action_of
from tests.collection.sanity import BY_HAND
from tests.support.homes import ROOT, Home
from tests.support.packages import copy_checkout

pytestmark = pytest.mark.slow

PRIVATE_MODULES = sorted(path.stem for path in (ROOT / "plugins/modules").glob("_*.yml"))


def essentials(options, nested):
    facts = ("type", "required", "default", "elements")
    return {
        name: ([*map(option.get, facts)], set(option.get("choices", ())), essentials(option.get(nested, {}), nested))
        for name, option in options.items()
    }


@pytest.mark.parametrize("name", PRIVATE_MODULES)
def test_documentation_matches_the_argument_spec(name):
    """validate-modules does this for the public modules. A private one is only an action, with its page in YAML."""
    page = yaml.safe_load((ROOT / f"plugins/modules/{name}.yml").read_bytes())["DOCUMENTATION"]
    assert essentials(page.get("options", {}), "suboptions") == essentials(action_of(name).ARGUMENT_SPEC, "options")


@pytest.mark.parametrize("role", sorted((ROOT / "roles").iterdir()), ids=lambda role: role.name)
def test_a_roles_defaults_match_its_argument_spec(role):
    options = yaml.safe_load((role / "meta/argument_specs.yml").read_bytes())["argument_specs"]["main"]["options"]
    defaults = yaml.safe_load((role / "defaults/main.yml").read_bytes())
    for name, value in defaults.items():  # what each gives without a policy
        if isinstance(value, str) and (last := re.search(r"default\(([^()]*)\) }}$", value)):
            defaults[name] = yaml.safe_load(last[1])
    own = {name: option.get("default") for name, option in options.items() if name.startswith(role.name)}
    assert own == defaults


def check(tmp_path, *command):
    source = copy_checkout(tmp_path / "ansible_collections/dkg/fleet")
    environment = Home(tmp_path).environ(ANSIBLE_COLLECTIONS_PATH=str(tmp_path))
    done = subprocess.run(
        command, cwd=source, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_ansible_lint(tmp_path):
    check(tmp_path, "ansible-lint", "--offline", "--profile=production", "--nocolor")


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="needs shellcheck")
def test_ansible_test_sanity(tmp_path):
    python = "{}.{}".format(*sys.version_info)
    skips = [f"--skip-test={name}" for name in BY_HAND]
    check(tmp_path, "ansible-test", "sanity", "--local", f"--python={python}", *skips)
