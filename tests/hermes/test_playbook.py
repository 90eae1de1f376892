"""The role and the playbook, through the real ansible-playbook."""

import getpass
import json
import shutil
import subprocess
import sys
import sysconfig

import dotenv
import pytest
import yaml

from tests.hermes.real import BIN
from tests.hermes.support import MEM0, Profile
from tests.support.examples import tap_syslog
from tests.support.fleet import Fleet
from tests.support.homes import read_json, write
from tests.support.mitogen import MITOGEN

pytestmark = pytest.mark.slow

NEIGHBOURS = "sk-neighbours-0123456789"


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as hosts:
        yield hosts


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    assert subprocess.run([folder / "bin" / "python", "-c", "import yaml"], capture_output=True).returncode == 1
    return folder / "bin" / "python"


def play(*tasks):
    return [{"hosts": "all", "gather_facts": False, "vars": {"ansible_pipelining": True}, "tasks": list(tasks)}]


def save(expression):
    return {"copy": {"content": f"{{{{ {expression} | to_json }}}}", "dest": "{{ inventory_hostname }}.json"}}


def role(**options):
    return {"include_role": {"name": "dkg.fleet.hermes_adapter", **options}}


def test_the_modules_take_the_parsers_from_hermes_own_python(fleet, bare_python, closed_url, tmp_path):
    found = fleet.add("found", python=bare_python)
    (found.path / ".local" / "bin").mkdir(parents=True)
    (found.path / ".local" / "bin" / "hermes").symlink_to(BIN / "hermes")
    # With no packages beside it, as with another version of Python, the module has to run again.
    wrapper = tmp_path / "wrapper" / "bin" / "python"
    write(wrapper, f'#!/bin/sh\nexec "{BIN}/python" "$@"\n', 0o755)
    named = fleet.add("named", python=bare_python, hermes_adapter_hermes_python=str(wrapper))
    wrong = fleet.add("wrong", python=bare_python, hermes_adapter_hermes_python=str(bare_python))
    without = fleet.add("without", python=bare_python)
    for home in (found, named):
        write(Profile.of(home).settings, MEM0)

    tasks = role(), role(tasks_from="health"), save("__hermes_adapter_own_health.results[0].status")
    run = fleet.playbook(play(*tasks), hermes_adapter_gateway_url=closed_url)
    assert [read_json(fleet.controller.path / f"{host}.json") for host in ("found", "named")] == ["idle", "idle"]
    refused = [line for line in run.output.splitlines() if "No Python with PyYAML and python-dotenv" in line]
    assert all(any(f"[{host}]" in line for line in refused) for host in ("wrong", "without"))
    assert not any(Profile.of(home).path.exists() for home in (wrong, without))

    fleet.playbook("dkg.fleet.hermes", hermes_adapter_state="absent").succeeded()
    assert [Profile.of(home).settings.read_text() for home in (found, named)] == [MEM0, MEM0]


def hermes_environment(home, version):
    """It has the parsers, and a Python that cannot be started."""
    write(home.path / "venv" / "bin" / "python", "#!/bin/sh\nexit 1\n", 0o755)
    packages = home.path / "venv" / "lib" / f"python{version}" / "site-packages"
    for package in (yaml, dotenv):
        shutil.copytree(package.__path__[0], packages / package.__name__, ignore=shutil.ignore_patterns("__pycache__"))
    return packages


def test_parsers_for_the_same_python_are_borrowed_without_a_second_start_or_a_write(fleet, bare_python):
    home = fleet.add("laptop", python=bare_python, hermes_adapter_hermes_python="~/venv/bin/python")
    packages = hermes_environment(home, sysconfig.get_python_version())
    assert "changed=1" in fleet.playbook("dkg.fleet.hermes", "--check").succeeded().output
    assert list(packages.rglob("__pycache__")) == []


@pytest.mark.parametrize("version", [sysconfig.get_python_version(), "3.99"], ids=["same", "other"])
def test_under_mitogen_the_parsers_of_any_version_are_borrowed(fleet, bare_python, version):
    variables = {"hermes_adapter_hermes_python": "~/venv/bin/python", "dkg_agents": ["prime", "hermes"]}
    home = fleet.add("laptop", python=bare_python, **variables)
    hermes_environment(home, version)
    write(Profile.of(home).settings, MEM0)

    def run(*arguments):
        fleet.controller.run("ansible-playbook", *arguments, **MITOGEN).succeeded()

    # The report comes first, so that the lasting process has loaded our code while it had no parsers.
    run("dkg.fleet.report", "dkg.fleet.prime", "dkg.fleet.hermes", "dkg.fleet.report")
    assert [row["status"] for row in fleet.report()["rows"]] == ["idle", "idle"]
    run("dkg.fleet.hermes", "--extra-vars=hermes_adapter_state=absent")
    assert Profile.of(home).settings.read_text() == MEM0


def test_one_module_run_for_each_profile_and_only_the_first_registers(fleet, tmp_path):
    environment, log = tap_syslog(tmp_path / "log")
    home = fleet.add("laptop", python=sys.executable, environment=environment)
    variables = {"hermes_adapter_profiles": ["work", "default"], "hermes_adapter_allow_direct_publish": "no"}
    variables["hermes_adapter_config"] = '{"context_graph": "team"}'
    fleet.playbook("dkg.fleet.hermes", **variables).succeeded()
    assert log.read_text().count("Invoked with") == 2
    assert fleet.nodes["laptop"].integration("hermes")["metadata"]["profileName"] == "work"
    config = read_json(Profile.of(home).config)
    assert config.items() >= {"allow_direct_publish": False, "context_graph": "team"}.items()
    assert len({read_json(Profile.of(home, name).config)["bridge"]["gatewayUrl"] for name in ("work", None)}) == 2

    variables |= {"hermes_adapter_users": [getpass.getuser()], "ansible_user": getpass.getuser()}
    fleet.playbook(play(role(), save("hermes_adapter_result")), **variables).succeeded()
    results = read_json(fleet.controller.path / "laptop.json")
    assert [(result["hermes_home"], result["changed"]) for result in results] == [
        (str(Profile.of(home, name).path), False) for name in ("work", None)
    ]


def test_no_secret_reaches_the_output_or_the_syslog(fleet, tmp_path):
    environment, log = tap_syslog(tmp_path / "log")
    profiles = {}
    for name, tail in {"well": "", "broken": "a: ["}.items():
        profile = profiles[name] = Profile.of(fleet.add(name, python=sys.executable, environment=environment))
        write(profile.settings, f"memory: {{api_key: {NEIGHBOURS}, provider: mem0}}\n{tail}")
        write(profile.env, f"OPENAI_API_KEY={NEIGHBOURS}")
    setup = fleet.playbook("dkg.fleet.hermes", "-vvvv", "--diff")
    secrets = [NEIGHBOURS, profiles["well"].variables["API_SERVER_KEY"], fleet.nodes["well"].token]
    removal = fleet.playbook("dkg.fleet.hermes", "-vvvv", "--diff", hermes_adapter_state="absent").succeeded()

    assert '+  "API_SERVER_KEY": "(hidden)"' in setup.output
    assert "this is not valid YAML" in setup.output
    everything = json.dumps([setup.output, removal.output, log.read_text()])
    assert [secret for secret in secrets if secret in everything] == []
    assert max(map(len, log.read_text().splitlines())) < 2000, "The payload floods the log"
