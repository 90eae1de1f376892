"""The role and the playbook, through the real ansible-playbook."""

import getpass
import json
import subprocess
import sys

import pytest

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


def role():
    return {"include_role": {"name": "dkg.fleet.hermes_adapter"}}


def test_the_modules_need_neither_hermes_nor_a_package_on_the_target(fleet, bare_python, closed_url):
    home = fleet.add("laptop", python=bare_python)
    write(Profile.of(home).settings, MEM0)
    tasks = role(), {"dkg.fleet.hermes_health": {}, "register": "health"}, save("health.status")
    fleet.playbook(play(*tasks), hermes_adapter_gateway_url=closed_url).succeeded()
    assert read_json(fleet.controller.path / "laptop.json") == "idle"
    fleet.playbook("dkg.fleet.hermes", hermes_adapter_state="absent").succeeded()
    assert Profile.of(home).settings.read_text() == MEM0


def test_the_modules_work_under_mitogen(fleet, bare_python, closed_url):
    variables = {"hermes_adapter_gateway_url": closed_url, "dkg_agents": ["prime", "hermes"]}
    home = fleet.add("laptop", python=bare_python, **variables)
    write(Profile.of(home).settings, MEM0)

    def run(*arguments):
        fleet.controller.run("ansible-playbook", *arguments, **MITOGEN).succeeded()

    run("dkg.fleet.report", "dkg.fleet.prime", "dkg.fleet.hermes", "dkg.fleet.report")
    assert [row["status"] for row in fleet.report()["rows"]] == ["idle", "idle"]
    run("dkg.fleet.hermes", "--extra-vars=hermes_adapter_state=absent")
    assert Profile.of(home).settings.read_text() == MEM0


def test_one_module_run_for_all_profiles_and_only_the_first_registers(fleet, tmp_path):
    environment, log = tap_syslog(tmp_path / "log")
    home = fleet.add("laptop", python=sys.executable, environment=environment)
    variables = {"hermes_adapter_profiles": ["work", "default"], "hermes_adapter_allow_direct_publish": "no"}
    variables["hermes_adapter_config"] = '{"context_graph": "team"}'
    fleet.playbook("dkg.fleet.hermes", **variables).succeeded()
    assert log.read_text().count("Invoked with") == 1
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

    assert '+"API_SERVER_KEY": "(hidden)"' in setup.output
    assert "this is not valid YAML" in setup.output
    everything = json.dumps([setup.output, removal.output, log.read_text()])
    assert [secret for secret in secrets if secret in everything] == []
    assert max(map(len, log.read_text().splitlines())) < 2000, "The payload floods the log"
