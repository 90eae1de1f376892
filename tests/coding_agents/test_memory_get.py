"""The whole of what an id names, through the MCP server."""

import json

import pytest

from tests.coding_agents.recalling import ERROR, ROUTINE, fail
from tests.support.command import dkg_fleet
from tests.support.repositories import repository
from tests.support.tools import items_in, stored_turns

CODEX_TAKES = 10_000  # bytes


def pages_of(client, name):
    pages = [client.call("memory_get", id=name, offset=0)]
    while "next_offset" in pages[-1]:
        pages.append(client.call("memory_get", id=name, offset=pages[-1]["next_offset"]))
    assert max(len(json.dumps(page, ensure_ascii=False).encode()) for page in pages) < CODEX_TAKES
    return pages


def test_memory_get_gives_the_whole_under_the_same_rules(session, home):
    session().turn("Explain the invoice worker", f"{ROUTINE}That is all.")
    (item,) = items_in(session().prompt("explain the invoice worker again"))
    with session().server() as client:
        assert client.call("memory_search", query="invoice worker")["hits"][0]["id"] == item["id"]
        assert client.call("memory_get", id=item["id"])["turns"][0]["agent"] == f"{ROUTINE}That is all."
    with session(cwd=repository(home.path / "other")).server() as client:
        assert "has nothing with the id" in client.call("memory_get", id=item["id"])
    dkg_fleet(home, "forget", item["id"], "--yes")
    with session().server() as client:
        assert "has nothing with the id" in client.call("memory_get", id=item["id"])


@pytest.mark.parametrize("words", ["The ledger is sound. ", "\u53f0\u5e33\u306f\u6b63\u5e38\u3002", '"\\\U0001f600 '])
def test_a_long_turn_comes_in_pages_that_a_host_passes_on(session, words):
    host, reply = session(), (words * 8000)[:7000].strip()
    commands = [f"./check {number} --{'verbose' * 40}" for number in range(150)]
    host.prompt("Check the ledger")
    for command in commands:
        host.rows.run(command)
    host.stop(reply)
    with session().server() as client:
        parts = [part for page in pages_of(client, host.session_id) for part in page["turns"]]
    assert "".join(part.get("agent", "") for part in parts) == reply
    assert [step["command"] for part in parts if "work" in part for step in part["work"]["steps"]] == commands


def test_a_long_fact_comes_in_pages(session, home, shop):
    fact = " ".join(f"Ledger rule {number} holds." for number in range(1500))
    dkg_fleet(home, "add", fact, cwd=shop)
    with session().server() as client:
        (hit,) = client.call("memory_search", query="ledger rule")["hits"]
        assert "".join(page["text"] for page in pages_of(client, hit["id"])) == fact


def test_a_page_leads_to_what_came_before(session, home):
    host = session()
    for number in range(4):
        host.turn("and the invoice worker?" if number else "Explain the invoice worker", f"{ROUTINE}Part {number}.")
    ids = [turn.id for turn in stored_turns(home)]
    with session().server() as client:
        last = client.call("memory_get", id=ids[-1])
        before = client.call("memory_get", id=ids[-1], offset=last["previous_offset"])
    assert [turn["id"] for turn in (*before["turns"], *last["turns"])] == ids


def test_a_fix_comes_with_its_failure_and_names_the_rest_of_its_session(session):
    first = session()
    first.turn("Make the logo blue", "The logo is blue now.")
    first.turn("darker", "The logo is navy now.")
    first.prompt("Next thing: fix the ledger tests, which are red in CI")
    first.rows.run("pytest", 1, ERROR.format(1)).run("docker start quagga")
    first.stop("The database was not running.")
    first.prompt("New topic: add thumbnails to the gallery page, and commit them")
    first.rows.run("pytest")
    first.stop("The gallery has thumbnails now.")
    (fix,) = items_in(fail(session(), ERROR.format(2)))
    with session().server() as client:
        whole = client.call("memory_get", id=fix["id"])
        assert ("docker start quagga" in str(whole), "logo" in str(whole)) == (True, False)
        assert "2 other turns." in whole["note"]
        assert "logo" in str(client.call("memory_get", id=whole["session"]))


def test_each_turn_says_if_it_is_another_projects(session, home):
    (host := session()).turn("Make the logo blue")
    host.cwd = repository(home.path / "other")
    host.rows.cwd = str(host.cwd)
    host.turn("Explain the invoice worker")
    host.configure(recall_from="all")
    with session().server() as client:
        turns = client.call("memory_get", id=host.session_id)["turns"]
    assert [turn.get("other_project") for turn in turns] == [None, str(host.cwd)]
