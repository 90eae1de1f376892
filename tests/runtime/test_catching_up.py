"""The index beside the node: what others wrote, what the node lost, and a node that is down, slow or failing."""

import shutil
import sqlite3
import threading

import pytest
from dkg_fleet.capture.turns import Turn
from dkg_fleet.recall import prompt
from dkg_fleet.shared.errors import DkgError
from dkg_fleet.sync.mirror import catch_up, follower, sources
from dkg_fleet.sync.mirror.location import status_of
from dkg_fleet.sync.outbox import Outbox

from tests.doubles.node import DkgNode, graphs
from tests.support.agents import wait_for
from tests.support.homes import write
from tests.support.tools import TRIPLE, Tools, store_quads, store_turn, upstream_fact

pytestmark = pytest.mark.usefixtures("account")

FACT = "The ledger runs on Postgres 16"


def replies(dkg, prompt="ledger"):
    return sorted(item.get("agent") or item["fact"] for item in dkg.recall(prompt))


def troubles(dkg):
    return " ".join(fault.detail for fault in status_of(dkg.settings).troubles())


def discard(node, asset):
    assert node.call("POST", f"/api/knowledge-assets/{asset}/wm/discard", {"contextGraphId": "agent-context"})[0] == 200


def rest():
    wait_for(lambda: all(thread.name != "dkg-index" for thread in threading.enumerate()), "the index to rest")


@pytest.fixture
def large(monkeypatch):
    """Three items are many."""
    for module in (catch_up, follower):
        monkeypatch.setattr(module, "SMALL", 2)
    monkeypatch.setattr(catch_up, "PAGE", 2)
    monkeypatch.setattr(catch_up, "MOST_LISTED", 3)


@pytest.mark.parametrize("is_rc_10", [False, True])
def test_what_others_write_arrives_whatever_its_date(dkg, node, is_rc_10):
    node.is_rc_10 = is_rc_10
    store_turn(node, "Is the ledger up?", "Yes.")
    assert replies(dkg) == ["Yes."]
    store_turn(node, "Who wrote the ledger?", "Ada.", "imported")
    stamp = f'"{node.turns[1].created}"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
    old, new = (f"{{ GRAPH ?g {{ ?s <http://schema.org/dateCreated> {date} }} }}" for date in (stamp, '"2019-01-01"'))
    node.triples.store.update(f"DELETE {old} INSERT {new} WHERE {old}")
    store_quads(node, [upstream_fact("memory", FACT)])
    assert replies(dkg) == ["Ada.", FACT, "Yes."]
    assert dkg.recall("who wrote the ledger?")[1]["date"] == "2019-01-01"


@pytest.mark.parametrize("was_indexed", [False, True])
def test_a_failed_turn_shows_the_reply_that_mended_it(dkg, node, was_indexed):
    store_turn(node, "Which port has the ledger?", "Let me che", turnId="t", persistenceState="failed")
    assert not was_indexed or replies(dkg) == ["Let me che"]
    store_turn(node, "Which port has the ledger?", "It uses port 7431.", turnId="t")
    assert replies(dkg) == ["It uses port 7431."]


def test_what_the_node_lost_goes_from_recall_and_from_the_file(dkg, node, account):
    dkg.memory("add", FACT)
    store_turn(node, "Is the ledger up?", "Zanzibar.")
    assert replies(dkg) == [FACT, "Zanzibar."]
    dkg.memory("add", "A ledger fact that the node loses before the index has seen it there")
    discard(node, "memory")
    discard(node, "chat-turns")
    assert replies(dkg) == []
    rest()
    assert b"anzibar" not in b"".join(path.read_bytes() for path in account.rglob("index-*"))


def test_own_writes_are_recalled_at_once_and_with_the_node_down(dkg, node):
    dkg.memory("add", FACT)
    Outbox(dkg.settings).put_turn(Turn("s", "t", "Is the ledger up?", "Yes."))
    Outbox(dkg.settings).deliver()
    node.stop()
    assert replies(dkg) == [FACT, "Yes."]
    assert "may be behind" in troubles(dkg)
    node.start()
    assert (replies(dkg), troubles(dkg)) == ([FACT, "Yes."], "")
    assert [hit["path"] for hit in dkg.memory_search("yes")["hits"]] == [node.turns[0].messages[0]]


def test_a_search_with_the_node_down_says_so(dkg, node):
    dkg.memory("add", FACT)
    node.inject("/api/query", 500, times=99)
    with pytest.raises(DkgError, match="HTTP 500"):
        dkg.memory_search("ledger")
    node.faults.clear()
    assert "note" not in dkg.memory_search("ledger")
    node.stop()
    answer = dkg.memory_search("ledger")
    assert (answer["count"], "is down" in answer["note"]) == (1, True)


def test_a_removal_holds_in_another_agent_while_the_index_cannot_catch_up(dkg, home, node):
    other = Tools(home.path / "other" / "state" / "dkg.json")
    other.configure(daemon_url=node.url, dkg_home=str(home.dkg_home), memory_assertion="other")
    dkg.memory("add", FACT)
    store_turn(node, f"Note: {FACT}", "Noted.")
    assert replies(other) == ["Noted."]
    dkg.memory("remove", FACT)
    node.stop()
    assert replies(other) == replies(dkg) == []


def test_another_node_has_another_index(dkg, home, tmp_path):
    dkg.memory("add", FACT)
    with DkgNode(tmp_path / "second", tmp_path / "agent") as second:
        other = Tools(home.path / "other" / "state" / "dkg.json")
        assert replies(other.configure(daemon_url=second.url, dkg_home=str(tmp_path / "second"))) == []
    assert replies(dkg) == [FACT]


def test_a_large_memory_comes_in_pages_and_is_then_left_alone_for_a_while(dkg, node, large, monkeypatch):
    for number in range(9):
        store_turn(node, f"Ledger question {number}", "Done.")
    assert dkg.memory_search("ledger")["count"] == 9
    queries = [request.json()["sparql"] for request in node.requests if request.path == "/api/query"]
    assert max(query.count("<urn:dkg:chat:msg:") for query in queries) == 2

    store_turn(node, "Ledger question 9", "Done.")
    node.requests.clear()
    dkg.recall("ledger")
    assert "chat-turns" not in str([request.raw for request in node.requests])
    monkeypatch.setattr(catch_up, "SECONDS_BETWEEN_CHECKS", 0)
    assert dkg.memory_search("ledger")["count"] == 10
    assert sum(b"VALUES ?s { <urn:dkg:chat:msg:" in request.raw for request in node.requests) == 3  # one page


def test_own_writes_to_a_large_memory_cost_the_node_only_a_count(dkg, node, large, monkeypatch):
    monkeypatch.setattr(catch_up, "SECONDS_BETWEEN_CHECKS", 0)
    for number in range(3):
        store_turn(node, f"Ledger question {number}", "Done.")
        dkg.memory_search("ledger")
    dkg.memory_search("ledger")
    Outbox(dkg.settings).put_turn(Turn("s", "t", "Is the ledger up?", "Yes."))
    Outbox(dkg.settings).deliver()
    node.requests.clear()
    assert dkg.memory_search("ledger")["count"] == 4
    assert [b"MD5" in request.raw for request in node.requests if b"chat-turns" in request.raw] == [False, False]
    store_turn(node, "Ledger question from the node's UI", "Done.")
    assert dkg.memory_search("ledger")["count"] == 5


def test_while_turns_are_behind_facts_are_recalled_and_the_status_says_so(dkg, node, large, monkeypatch):
    for number in range(9):
        store_turn(node, f"Ledger question {number}", "Done.")
    store_quads(node, [upstream_fact("memory", FACT)])
    go_on, list_items = threading.Event(), catch_up.CatchUp._list

    def held(self, buckets):
        assert self._place != "turns" or go_on.wait(60)
        return list_items(self, buckets)

    monkeypatch.setattr(catch_up.CatchUp, "_list", held)
    assert replies(dkg) == [FACT]
    assert troubles(dkg) == "Recall is behind the node by about 9 entries."
    go_on.set()
    rest()
    assert (len(dkg.recall("ledger")), troubles(dkg)) == (4, "")


def test_an_index_that_is_lost_in_the_middle_of_catching_up_is_filled_all_the_same(
    dkg, node, account, large, monkeypatch
):
    for number in range(6):
        store_turn(node, f"Ledger question {number}", "Done.")
    fetch, pages = catch_up.CatchUp._fetch, []

    def losing(self, page):
        pages.append(page)
        if len(pages) == 2:
            next(account.rglob("*.sqlite")).write_bytes(b"damaged")
        fetch(self, page)

    monkeypatch.setattr(catch_up.CatchUp, "_fetch", losing)
    dkg.memory_search("ledger")
    assert dkg.memory_search("ledger")["count"] == 6


def test_a_node_that_hangs_costs_a_prompt_less_than_its_deadline(dkg, node):
    dkg.memory("add", FACT)
    dkg.recall("ledger")
    node.inject("/api/*", delay=600)
    assert [hit.text for hit in prompt.recall(dkg.settings, "ledger", prompt.DEADLINE_SECONDS)] == [FACT]


def test_an_index_that_cannot_be_written_is_reported(dkg, account):
    write(account / "index", "in the way")
    assert dkg.recall("ledger") == []
    assert "cannot be written" in next(status_of(dkg.settings).obstacles()).detail


def test_a_process_that_is_writing_does_not_hold_up_recall(dkg, account):
    dkg.memory("add", FACT)
    dkg.recall("ledger")
    writer = sqlite3.connect(next(account.rglob("*.sqlite")), isolation_level=None)
    writer.execute("BEGIN EXCLUSIVE")
    assert replies(dkg) == [FACT]
    writer.close()


def test_without_the_accounts_folder_recall_works_and_does_not_make_it(dkg, node, account):
    account.rmdir()
    store_turn(node, "Is the ledger up?", "Yes.")
    assert (replies(dkg), account.exists()) == (["Yes."], False)


def test_the_body_of_an_imported_file_is_found_at_once_even_in_a_large_memory(dkg, home, node, large):
    for number in range(3):
        store_turn(node, f"Question {number}", "Done.")
    assert dkg.found("zebra valve") == []
    filler = "Nothing of note here.\r\n\r\n" * 500
    file = write(home.path / "docs" / "runbook.md", f"# Runbook\r\n\r\n{filler}Bleed the zebra valve weekly.\r\n")
    dkg.configure(import_roots=[str(file.parent)])
    imported = dkg.knowledge_asset_import_file("agent-context", "runbook", str(file))
    (hit,) = dkg.memory_search("zebra valve")["hits"]
    assert (hit["source"], hit["path"]) == ("document", imported["assertionUri"])
    assert "Bleed the zebra valve weekly." in hit["snippet"]
    dkg.knowledge_asset_discard("agent-context", "runbook")
    dkg.knowledge_asset_write("agent-context", "services", [TRIPLE])
    assert (dkg.found("zebra valve"), dkg.found("ledger")) == ([], ["Ledger"])


def test_the_status_of_a_node_with_500_graphs_is_a_count_and_the_agents_own(dkg, node):
    for number in range(500):
        graphs.add(node, f"graph-{number}", f"Graph {number}", private=False)
    dkg.memory("add", FACT)
    status = dkg.status()
    assert (status["contextGraphCount"], status["contextGraphs"][0]["id"]) == (len(node.graphs), "agent-context")
    assert len(str(status)) < 12_000


def test_a_new_index_takes_no_fact_while_the_removals_cannot_be_read(dkg, node, account, monkeypatch):
    def fail(*_arguments):
        raise DkgError("HTTP 500", 500)

    dkg.memory("add", FACT)
    dkg.memory("remove", FACT)
    shutil.rmtree(account / "index")
    monkeypatch.setattr(sources.RemovalsSource, "select", fail)
    assert replies(dkg) == []
    rest()
    assert "HTTP 500" in troubles(dkg)
