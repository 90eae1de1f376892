"""A toy third agent, added to a copy of the collection as docs/architecture.md says."""

import shutil

import pytest

from tests.support.homes import read_json, write

pytestmark = pytest.mark.slow

ENTRY = '    "toy": Agent(health_options=("folder",)),\n'
MODULE = """
import json, pathlib
from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({{name: {{"type": "raw"}} for name in ("folder", "config", "user", "_host")}})
path = pathlib.Path.home() / module.params["folder"] / "dkg.json"
{}
"""
OPTIONS = {f"toy_adapter_{name}": {"type": "raw"} for name in ("folder", "colour", "size", "config")}
FILES = {
    "plugins/modules/toy_adapter.py": MODULE.format(
        "path.parent.mkdir(); path.write_text(json.dumps(module.params['config'])); module.exit_json(changed=True)"
    ),
    "plugins/modules/toy_health.py": MODULE.format(
        "module.exit_json(status='idle' if path.exists() else 'absent', checks=[])"
    ),
    "schemas/toy-config.schema.json": {"properties": {"colour": {}, "size": {}}},
    "roles/toy_adapter/defaults/main.yml": {"toy_adapter_colour": "red", "toy_adapter_size": 1},
    "roles/toy_adapter/tasks/main.yml": "- dkg.fleet.toy_adapter: {_role: true}",
    "roles/toy_adapter/meta/argument_specs.yml": {"argument_specs": {"main": {"options": OPTIONS}}},
    "plugins/action/toy_adapter.py": "from ..plugin_utils._role_action import RoleAction as ActionModule",
}


@pytest.fixture
def toy(fleet):
    collection = fleet.controller.collections / "ansible_collections/dkg/fleet"
    for name in ("plugins", "roles", "schemas"):
        source = (collection / name).resolve()
        (collection / name).unlink()
        shutil.copytree(source, collection / name)
    for name, content in FILES.items():
        write(collection / name, content)
    table = collection / "plugins/plugin_utils/_agents.py"
    write(table, table.read_text().replace("\n}\n", f"\n{ENTRY}}}\n"))


@pytest.mark.usefixtures("toy")
def test_one_line_in_the_table_brings_an_agent_into_the_rollout_and_the_report(fleet):
    home = fleet.add("laptop", dkg_agents="toy, prime", toy_adapter_folder=".toy", toy_adapter_config="{size: 2}")
    fleet.add_offline("away", dkg_agents=["toy"], toy_adapter_users="ada")

    fleet.playbook("dkg.fleet.rollout").succeeded()

    assert read_json(home.path / ".toy/dkg.json") == {"colour": "red", "size": 2}
    assert [(row["host"], row["agent"], row["status"], row["rollout"]) for row in fleet.report()["rows"]] == [
        ("away", "toy", "unreachable", "pending"),
        ("laptop", "prime", "idle", "passed"),
        ("laptop", "toy", "idle", "passed"),
    ]
