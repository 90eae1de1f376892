"""The queue of writes."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from dkg_runtime.memory.edits import Edit
from dkg_runtime.memory.outbox import Outbox
from dkg_runtime.memory.turns import Turn
from dkg_tools import DkgError

from tests.support.homes import write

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
    monkeypatch.setattr("dkg_runtime.memory.outbox.MOST_FILES", 2)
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
