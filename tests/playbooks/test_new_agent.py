"""A toy third agent, added to a copy of the collection as docs/architecture.md says."""

import shutil

import pytest

from tests.support.homes import read_json, write

pytestmark = pytest.mark.slow

ENTRY = """
def _toy():
    from .toy import Toy
    return Toy

AGENTS["toy"] = Agent("Toy", _toy, settings_of("toy"), agent_dir("Toy", "TOY_HOME", ".toy"))
"""
DECLARATION = """
from .._setup.installed import Layout
from .._setup.policy import Policy
from .._setup.resources import Adapter
from .._setup.splice import Entry, Splice
from .._shared.connections import CodingAgent
from .table import AGENTS

class Switch(Entry):
    name = mark = "memory"
    def places(self, value): return [["memory"]] * ("memory" in value)
    def changes(self, value): return [(["memory"], "dkg")] * (value.get("memory") != "dkg")
    def shown(self, value): return {"memory": value.get("memory")}

class Toy(Adapter):
    def __init__(self, context):
        super().__init__(context)
        self.resources = [Splice(context, Switch(context.installed.layout.agent_dir / "toy.json"))]

    @classmethod
    def locate(cls, account, options):
        connection = CodingAgent("toy", ".toy", "TOY_HOME", "").connection(account.home / ".toy")
        return Layout(account, connection, Policy(AGENTS["toy"].settings))

    @classmethod
    def programs(cls, home):
        return []

    def examine(self, exam):
        return ()
"""


@pytest.fixture
def toy(fleet):
    collection = fleet.controller.collections / "ansible_collections/dkg/fleet"
    source = (collection / "plugins").resolve()
    (collection / "plugins").unlink()
    agents = shutil.copytree(source, collection / "plugins") / "module_utils/_agents"
    write(agents / "toy.py", DECLARATION)
    write(agents / "table.py", (agents / "table.py").read_text() + ENTRY)


@pytest.mark.usefixtures("toy")
def test_a_declaration_and_its_entry_in_the_table_bring_setup_health_and_removal(fleet):
    home = fleet.add("laptop", dkg_agents="toy, prime", dkg_agent_policy={"toy": {"store_turns": False}})
    theirs = write(home.path / ".toy/toy.json", '{"colour": "red"}')
    fleet.add_offline("away", dkg_agents=["toy"], dkg_users="ada")

    fleet.playbook("dkg.fleet.rollout").succeeded()

    assert read_json(theirs) == {"colour": "red", "memory": "dkg"}
    assert read_json(home.path / ".toy/.dkg-adapter-toy/dkg.json")["store_turns"] is False
    assert [(row["host"], row["agent"], row["status"], row["rollout"]) for row in fleet.report()["rows"]] == [
        ("away", "toy", "unreachable", "pending"),
        ("laptop", "prime", "idle", "passed"),
        ("laptop", "toy", "idle", "passed"),
    ]

    fleet.playbook("dkg.fleet.agents", "--limit=laptop", dkg_adapter_state="absent").succeeded()
    assert (theirs.read_text(), home.data.exists()) == ('{"colour": "red"}', False)
