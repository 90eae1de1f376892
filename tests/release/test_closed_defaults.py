"""An upgrade or a takeover closes what was open only by default, and says so once."""

import json
import re

import pytest

from tests.hermes.support import set_up_by_upstream
from tests.support.command import dkg_fleet
from tests.support.fleet import edit_json
from tests.support.homes import read_json

pytestmark = pytest.mark.slow

LIMITS = {"recall_from": "all", "allow_sharing": True, "allow_messaging": True}
SWITCHES = {"allow_direct_publish": True, "allow_context_graph_admin_tools": True}
CLOSED = {**dict.fromkeys([*LIMITS, *SWITCHES], False), "recall_from": "project"}


def in_force(home):
    policy = json.loads(dkg_fleet(home, "status", "--json").stdout)["agents"][0]["policy"]
    return {key: policy[key] for key in CLOSED}


def ways_back(result, agent):
    """The variables that the warning offers."""
    lines = re.findall(rf"{agent}_adapter_(\w+): (true|all)", result.warnings)
    return {key: value == "true" or value for key, value in lines}


@pytest.fixture
def run(home, node, closed_url):
    def run(release, agent, *, check=False, **config):
        gateway = {"gateway_url": closed_url} if agent == "hermes" else {}
        return release.run(f"{agent}_adapter", home, check=check, config=gateway | config)

    return run


@pytest.mark.parametrize(
    ("earlier", "agent"),
    [("old", "prime"), ("old", "hermes"), *(("v1_1_0", agent) for agent in ("prime", "hermes", "claude", "codex"))],
)
def test_an_upgrade_closes_the_defaults_and_says_so_once(request, new, run, home, earlier, agent):
    run(request.getfixturevalue(earlier), agent)
    was_open = LIMITS | SWITCHES if agent == "hermes" else LIMITS
    assert was_open.items() <= new.run(f"{agent}_health", home)["policy"].items()

    assert ways_back(run(new, agent, check=True), agent) == ways_back(run(new, agent), agent) == was_open
    assert in_force(home) == CLOSED
    assert ways_back(run(new, agent), agent) == {}

    run(new, agent, **was_open)
    assert in_force(home) == CLOSED | was_open


def test_what_the_inventory_opens_stays_open(v1_1_0, new, run, home):
    run(v1_1_0, "hermes", **LIMITS, **SWITCHES)
    assert run(new, "hermes", **LIMITS, **SWITCHES).warnings == ""
    assert in_force(home) == LIMITS | SWITCHES


def test_what_the_inventory_closes_stays_written_for_the_sessions_that_still_run(v1_1_0, new, run, profile):
    run(v1_1_0, "hermes", **CLOSED)
    before = read_json(profile.config)
    assert run(new, "hermes", **CLOSED).warnings == ""
    assert read_json(profile.config).items() >= before.items()


def test_a_takeover_closes_what_upstream_left_open(new, run, home, node):
    edit_json(set_up_by_upstream(home, "replaced-provider").config, daemon_url=node.url)
    assert ways_back(run(new, "hermes"), "hermes") == LIMITS | SWITCHES
    assert in_force(home) == CLOSED
