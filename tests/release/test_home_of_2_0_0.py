"""Release 2.0.0 is the first with the store, in format 1, and with exports that have a last line."""

import json

import pytest

from tests.coding_agents.support import Host, settle
from tests.support.command import dkg_fleet
from tests.support.homes import Home, write

pytestmark = pytest.mark.slow


def test_its_store_and_its_export_open_whole(v2_0_0, new, home, tmp_path):
    def listed(account, *options):
        return json.loads(dkg_fleet(account, "list", "--json", *options).stdout)["items"]

    def counts():
        return json.loads(dkg_fleet(home, "stats", "--json").stdout)["by_project"]

    arguments = {"agents": ["claude"], "config": {"use_node": False}}
    knowledge = [str(write(tmp_path / "knowledge/logs.md", "Logs are JSON lines."))]
    v2_0_0.run("dkg_adapter", home, knowledge=knowledge, **arguments)
    dkg_fleet(home, "add", "Deploys freeze on Thursdays")
    Host(home, "claude").turn("The staging database is called heron.")
    Host(home, "claude").prompt("When do deploys freeze?")
    settle(home)
    dkg_fleet(home, "export", tmp_path / "export.jsonl")
    stored, stats = listed(home), counts()
    assert sorted(item["kind"] for item in stored) == ["fact", "knowledge", "turn"]

    before = home.snapshot()
    assert "logs.md" in str(new.run("dkg_adapter", home, knowledge=[], check=True, **arguments)["diff"])
    assert home.snapshot() == before
    new.run("dkg_adapter", home, **arguments)
    assert (listed(home), counts()) == (stored, stats)
    assert "heron" in Host(home, "claude").prompt("What is the staging database called?")
    later = Host(home, "claude")
    later.turn("Which port does the ledger listen on?", "The ledger listens on 7045.")
    later.turn("And its replica?", "The replica listens on 7046.")
    settle(home)
    assert "7045" in Host(home, "claude").prompt("Which port does the ledger listen on?")
    settle(home)

    other = Home(tmp_path / "other")
    other.path.mkdir()
    new.run("dkg_adapter", other, **arguments)
    dkg_fleet(other, "import", tmp_path / "export.jsonl")
    assert {item["id"] for item in listed(other)} == {item["id"] for item in stored if item["kind"] != "knowledge"}
