"""Hermes in each of its layouts, and what its later releases no longer take."""

import shutil
import subprocess

import pytest
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError

from plugins.module_utils._setup.yaml_document import YamlDocument
from tests.hermes import installs
from tests.hermes.support import MEM0, converge, health, refusal, round_trip, run
from tests.support.homes import write
from tests.support.playbooks import TARGET_PYTHON, Controller

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loaders_only")]

REPEATED = MEM0 + "display:\n  skin: a\n  skin: b\n"


def check(result, name):
    return next(one for one in result["checks"] if one["name"] == name)


@pytest.mark.parametrize("layout", ["current", "checkout", "homebrew", "nix", "uv", "pipx"])
def test_hermes_is_found_with_its_version_and_packages(home, node, closed_url, layout):
    python = getattr(installs, layout)(home.path, "0.21.3")
    run(home, config={"gateway_url": closed_url}).succeeded()
    result = health(home)
    assert check(result, "agent")["detail"] == f"Hermes 0.21.3 runs on {python}."
    assert check(result, "aiohttp")["ok"]


@pytest.mark.parametrize(("version", "advice"), [("0.23.2", "newer"), ("0.13.0", "older")])
def test_a_release_that_we_do_not_know_is_advice(home, node, closed_url, version, advice):
    installs.uv(home.path, version)
    run(home, config={"gateway_url": closed_url}).succeeded()
    result = health(home)
    assert (result["status"], advice in result.failing["agent"]["detail"]) == ("idle", True)


def test_the_new_layout_from_the_playbook_to_removal_without_hermes(home, profile, node, closed_url, tmp_path):
    subprocess.run([TARGET_PYTHON, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    python = installs.current(home.path, with_aiohttp=False)
    write(profile.settings, MEM0)
    controller = Controller(tmp_path / "controller").add_host("laptop", home, python=tmp_path / "bare/bin/python")
    controller.playbook("dkg.fleet.hermes", hermes_adapter_gateway_url=closed_url).succeeded()
    assert str(python) in health(home).failing["aiohttp"]["detail"]
    shutil.rmtree(profile.path / "installs")
    shutil.rmtree(profile.path / "hermes-agent")
    converge(home, state="absent", hermes_python=str(python))
    assert profile.settings.read_text() == MEM0


def test_a_repeated_key_is_refused_where_hermes_would_refuse_it(home, profile, node, closed_url):
    write(profile.settings, REPEATED)
    round_trip(home, profile)
    assert "will ignore" in run(home, config={"gateway_url": closed_url}).warnings
    installs.current(home.path)
    assert "line 8, column 3" in health(home).failing["provider"]["detail"]
    assert "line 8, column 3" in refusal(home)
    converge(home, state="absent")
    assert profile.settings.read_text() == REPEATED


@pytest.mark.parametrize(
    "text",
    [
        "a: 1\n'a': 1\n",
        "a: [{b: 1, b: 2}]\n",
        "1: a\n'1': b\n",
        "a: {x: 1}\nb: {x: 1}\n",
        "a: &a {x: 1}\nb:\n  <<: *a\n  x: 2\n",
        "a: &a {x: 1}\nb:\n  <<: *a\n  <<: *a\n",
        "# nothing\n",
    ],
)
def test_repeated_keys_are_those_that_ruamel_refuses(text):
    parser = YAML(typ="safe", pure=True)
    parser.version = (1, 1)
    if YamlDocument.parse(text.encode()).repeated_key():
        with pytest.raises(DuplicateKeyError):
            parser.load(text)
    else:
        parser.load(text)
