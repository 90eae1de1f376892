"""Projects and exclusions in the real Hermes, whose terminal keeps its folder from one command to the next."""

import json

import pytest

from tests.doubles.model import Answer
from tests.hermes.support import converge
from tests.support.command import dkg_fleet
from tests.support.repositories import repository

pytestmark = pytest.mark.slow


def test_hermes_changes_folder(home, profile, node, model, hermes):
    def save_in(folder, fact):
        model.reset()
        calls = [("terminal", {"command": f"cd {folder}"}), ("dkg_memory", {"action": "add", "content": fact})]
        model.script(*(Answer(tool=call) for call in calls), Answer("Done"))
        assert hermes.run("chat", "-Q", "-q", f"Note: {fact}").returncode == 0
        return json.dumps(model.requests[-1].body)

    converge(home, config={"gateway_url": hermes.url})
    ledger, shop = repository(home.path / "ledger"), repository(home.path / "shop")
    dkg_fleet(home, "exclude", ledger)
    save_in(shop, "This repo uses pnpm")
    request = save_in(ledger, "This repo costs 900 euros")
    assert ("you have excluded this folder" in request, "pnpm" in request) == (True, False)
    items = json.loads(dkg_fleet(home, "list", "--json").stdout)["items"]
    assert [(item["kind"], item["project"]) for item in items] == [("fact", str(shop)), ("turn", str(shop))]
