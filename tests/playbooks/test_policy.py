"""dkg_policy, and what wins over it."""

import pytest

from tests.hermes.support import Profile
from tests.support.homes import read_json, write

pytestmark = pytest.mark.slow

POLICY = {
    "allow_direct_publish": False,
    "allow_sharing": False,
    "context_graph": "team",
    "import_roots": ["/srv"],
    "chat_owners": ["telegram:1"],
}


def keys(path, *names):
    return [read_json(path).get(name, "unset") for name in names or POLICY]


def test_it_reaches_every_agent_and_whatever_is_set_for_a_role_wins(fleet):
    template = write(fleet.controller.path / "mine.j2", '{"context_graph": "mine"}')
    plain = fleet.add("plain", dkg_policy=POLICY, dkg_agents="both")
    own = fleet.add(
        "own",
        dkg_policy=str(POLICY),
        dkg_agents="both",
        hermes_adapter_allow_direct_publish=True,
        hermes_adapter_allow_sharing=True,
        hermes_adapter_import_roots=[],
        hermes_adapter_config={"chat_owners": []},
        prime_adapter_config_template=str(template),
        prime_adapter_store_turns="false",
    )
    fleet.add("misspelt", dkg_policy={"allow_shareing": False})

    fleet.playbook("dkg.fleet.rollout", dkg_rollout_batches=["100%"], dkg_rollout_max_fail_percentage=50).succeeded()

    assert keys(Profile.of(plain).config) == list(POLICY.values())
    assert keys(plain.config) == [False, False, "team", ["/srv"], "unset"]
    assert keys(Profile.of(own).config) == [True, True, "team", [], []]
    assert keys(own.config, *POLICY, "store_turns") == [False, False, "mine", ["/srv"], "unset", False]
    (refused,) = (row for row in fleet.report()["rows"] if row["rollout"] == "failed")
    assert "allow_shareing, which no agent has. The nearest is allow_sharing." in str(refused["checks"])
    assert not fleet.homes["misspelt"].agent_dir.exists()
