"""The ecosystem's own checks, as far as they run offline."""

import importlib
import json
import subprocess
import sys

import pytest
import yaml

from plugins.plugin_utils._action import action_of
from tests.support.homes import ROOT, Home
from tests.support.packages import copy_checkout
from tests.support.playbooks import Controller

pytestmark = pytest.mark.slow

MODULES = sorted(path.stem for path in (ROOT / "plugins/modules").glob("*.py"))
# These fetch their own tools from outside the package registries.
NEED_THE_INTERNET = (
    "ansible-doc changelog import pep8 pslint pylint runtime-metadata shellcheck validate-modules yamllint"
)


@pytest.fixture(scope="module")
def documentation(tmp_path_factory):
    controller = Controller(tmp_path_factory.mktemp("controller"))
    run = controller.run("ansible-doc", "--json", *(f"dkg.fleet.{name}" for name in MODULES)).succeeded()
    return json.loads(run.output[run.output.index("{\n") :])


def essentials(options, nested):
    facts = ("type", "required", "default", "elements")
    return {
        name: ([*map(option.get, facts)], set(option.get("choices", ())), essentials(option.get(nested, {}), nested))
        for name, option in options.items()
    }


@pytest.mark.parametrize("name", MODULES)
def test_documentation_matches_the_argument_spec(documentation, name):
    action = action_of(name)
    spec = getattr(importlib.import_module(f"plugins.modules.{name}"), "ARGUMENT_SPEC", None) or action.ARGUMENT_SPEC
    assert essentials(documentation[f"dkg.fleet.{name}"]["doc"]["options"], "suboptions") == essentials(spec, "options")


@pytest.mark.parametrize("role", sorted((ROOT / "roles").iterdir()), ids=lambda role: role.name)
def test_a_roles_defaults_match_its_argument_spec(role):
    options = yaml.safe_load((role / "meta/argument_specs.yml").read_bytes())["argument_specs"]["main"]["options"]
    defaults = yaml.safe_load((role / "defaults/main.yml").read_bytes())
    assert {name: option.get("default") for name, option in options.items()} == defaults


def check(tmp_path, *command):
    source = copy_checkout(tmp_path / "ansible_collections/dkg/fleet")
    environment = Home(tmp_path).environ(ANSIBLE_COLLECTIONS_PATH=str(tmp_path))
    done = subprocess.run(
        command, cwd=source, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_ansible_lint(tmp_path):
    check(tmp_path, "ansible-lint", "--offline", "--profile=production", "--nocolor")


def test_ansible_test_sanity(tmp_path):
    python = "{}.{}".format(*sys.version_info)
    skips = [f"--skip-test={name}" for name in NEED_THE_INTERNET.split()]
    check(tmp_path, "ansible-test", "sanity", "--local", f"--python={python}", *skips)
