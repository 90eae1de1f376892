"""The queue of writes."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from dkg_fleet.capture.remember import remember
from dkg_fleet.capture.turns import Turn
from dkg_fleet.shared.errors import DkgError
from dkg_fleet.store.edits import Edit
from dkg_fleet.sync.outbox import Outbox
from jsonschema import validate

from tests.support.homes import ROOT, read_json, write

PERSIST = "/api/prime-agent-channel/persist-turn"


@pytest.fixture
def outbox(dkg):
    return Outbox(dkg.settings)


def turn(number):
    return Turn("s", f"t{number}", f"m{number}", "")


def test_what_can_never_be_sent_is_kept_aside_and_blocks_nothing(dkg, node, outbox):
    for text in ("Tea is green.", "Tea is black."):
        dkg.memory("add", text)
    write(outbox.folder / "0.json", "{")
    newer = write(outbox.folder / "1.json", {"formatVersion": 2})
    outbox.put_edit(Edit("remove", "Tea"))
    outbox.put_turn(turn(0)._replace(turn_id="not an id"))
    outbox.put_turn(turn(1))
    outbox.put_turn(turn(2))
    node.inject(PERSIST, status=400, times=1)
    node.inject(PERSIST, status=500, times=1)

    assert "HTTP 500" in str(outbox.deliver())
    assert outbox.deliver() is None
    assert [each.user for each in node.turns] == ["m2", "m1"]
    assert (len(list(outbox.folder.glob("*.rejected"))), outbox.waiting()) == (3, [newer])
    assert len(dkg.found("tea")) == 2


def test_turns_that_the_node_trips_over_go_last(node, outbox):
    for number in range(4):
        outbox.put_turn(turn(number))
    node.inject(PERSIST, status=500, times=3)
    assert (outbox.deliver().status, node.turns) == (500, [])
    assert outbox.deliver() is None
    assert [each.user for each in node.turns] == ["m3", "m0", "m1", "m2"]


def test_a_full_queue_keeps_what_it_has_and_says_so(node, outbox, monkeypatch):
    monkeypatch.setattr("dkg_fleet.sync.outbox.MOST_FILES", 2)
    for number in range(2):
        outbox.put_turn(turn(number))
    with pytest.raises(DkgError, match="not stored: 2 writes are already waiting"):
        outbox.put_turn(turn(2))
    assert outbox.deliver() is None
    assert [each.user for each in node.turns] == ["m0", "m1"]


def test_senders_at_once_send_each_turn_once(dkg, node):
    def store(number):
        outbox = Outbox(dkg.settings)
        outbox.put_turn(turn(number))
        return outbox.deliver()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(store, range(24))) == {None}
    assert (len(node.turns), sum(request.path == PERSIST for request in node.requests)) == (24, 24)


def test_a_fact_past_the_limit_is_refused_before_it_is_queued(dkg, home, node, outbox):
    node.stop(clean=False)
    with pytest.raises(DkgError, match="over the node's limit"):
        remember(replace(dkg.settings, queues_facts=True), {"action": "add", "content": "many words " * 5700})
    assert outbox.waiting() == []


@pytest.mark.parametrize(("status", "waiting", "rejected"), [(404, 0, 1), (500, 1, 0)])
def test_turns_pass_a_fact_that_fails(node, outbox, status, waiting, rejected):
    node.inject("/api/knowledge-assets/memory/wm/write", status)
    outbox.put_edit(Edit("add", "A fact"))
    for number in range(3):
        outbox.put_turn(turn(number))
    outbox.deliver()
    assert (len(node.turns), len(outbox.waiting()), len(outbox.rejected())) == (3, waiting, rejected)


def test_only_the_edits_that_depend_on_a_stuck_one_wait_for_it(dkg, node, outbox):
    dkg.memory("add", "Oslo is cold.")
    node.inject("*/memory/wm/write", 500, times=1)
    for edit in (Edit("add", "Tea is green."), Edit("remove", "tea"), Edit("add", "Coffee is black.")):
        outbox.put_edit(edit)
    outbox.deliver()
    assert (len(outbox.waiting()), dkg.found("coffee")) == (2, ["Coffee is black."])
    assert (outbox.deliver(), dkg.found("tea")) == (None, [])


def test_a_turn_whose_origin_fails_is_stored_and_gets_it_later(dkg, node, outbox):
    outbox.put_turn(turn(1))
    node.inject("*/turn-notes/wm/write", 500, times=1)
    assert (outbox.deliver().status, len(node.turns)) == (500, 1)
    assert (outbox.deliver(), len(node.turns), outbox.waiting()) == (None, 1, [])
    assert "prime" in str(dkg.knowledge_asset_query("agent-context", "turn-notes"))


def test_a_node_too_old_for_the_route_loses_no_turn(node, outbox):
    outbox.put_turn(turn(1))
    node.inject(PERSIST, 404, times=1)
    assert (outbox.deliver().status, outbox.deliver(), len(node.turns)) == (404, None, 1)


def test_rejected_writes_and_a_named_pipe_take_no_room(node, outbox, monkeypatch):
    monkeypatch.setattr("dkg_fleet.sync.outbox.MOST_FILES", 2)
    outbox.put_turn(turn(0))
    os.mkfifo(outbox.folder / "1.json")
    node.inject(PERSIST, 400)
    for number in range(1, 4):
        assert outbox.deliver() is None
        outbox.put_turn(turn(number))
    assert (len(outbox.rejected()), len(outbox.waiting())) == (4, 1)
    validate(read_json(outbox.rejected()[-1]), read_json(ROOT / "schemas/prime-unsent-turn.schema.json"))


@pytest.mark.parametrize(
    ("edit", "left"),
    [
        (Edit("remove", "tea"), "The platform team owns the ledger."),
        (Edit("remove", "ledger", is_exact=True), "Ada drinks tea. The platform team owns the ledger."),
    ],
)
def test_a_removal_takes_that_fact_and_no_other(dkg, outbox, edit, left):
    for text in ("Ada drinks tea.", "The platform team owns the ledger."):
        dkg.memory("add", text)
    for _ in range(2):
        outbox.put_edit(edit)
    assert outbox.deliver() is None
    assert " ".join(sorted([*dkg.found("Ada drinks"), *dkg.found("platform ledger")])) == left


def test_turns_pass_a_forgetting_that_fails(node, outbox):
    outbox.put_forgetting(["urn:dkg-fleet:v1:turn:s/t0"])
    outbox.put_turn(turn(1))
    node.inject("*/turn-notes/wm/write", 500, times=1)
    assert (outbox.deliver().status, len(node.turns), len(outbox.waiting())) == (500, 1, 1)
    assert (outbox.deliver(), outbox.waiting()) == (None, [])


@pytest.mark.parametrize("status", [200, 207, 507])
def test_turns_pass_a_write_that_fails_with_another_status(node, outbox, status):
    node.inject("*/memory/wm/write", status)
    outbox.put_edit(Edit("add", "A fact"))
    outbox.put_turn(turn(1))
    assert (outbox.deliver().status, len(node.turns), len(outbox.waiting())) == (status, 1, 1)
