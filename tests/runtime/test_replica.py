"""The node as a copy of the store, on today's node and on rc.10."""

import json
import shutil
import time

import pytest
from dkg_fleet.settings import Connection
from dkg_fleet.shared.connections import CODING_AGENTS
from dkg_fleet.store.places import TURNS
from dkg_fleet.sync import reading, replica, writing
from dkg_fleet.sync.anchors import DKG

from tests.doubles.node import DkgNode, graphs, turns
from tests.support.homes import write
from tests.support.tools import TRIPLE, holds, say, store_quads, store_turn, stored_turns, upstream_fact

pytestmark = pytest.mark.slow

FACT = "The ledger runs on Postgres 16"
WRITE, DISCARD = "*/chat-turns/wm/write", "*/chat-turns/wm/discard"


@pytest.fixture(params=["today", "rc.10"])
def node(node, request):
    node.is_rc_10 = request.param == "rc.10"
    return node


@pytest.fixture(autouse=True)
def _no_pause(monkeypatch):
    monkeypatch.setattr(replica, "QUIET_SECONDS", 0)


@pytest.fixture
def alone(dkg):
    """No pass is made unless the test makes it."""
    dkg.is_offline = True
    return dkg


def replies(dkg, prompt="ledger"):
    return sorted(item.get("agent") or item["fact"] for item in dkg.recall(prompt))


def prompts(node):
    return sorted(turn.user for turn in node.turns)


def queue_of(dkg):
    return json.loads(dkg.typed("status --json"))["agents"][0]["queue"]


def writes(node, asset="chat-turns"):
    return [request for request in node.requests if request.path.endswith(f"/{asset}/wm/write")]


def test_memory_works_while_the_node_hangs_and_never_calls_it(alone, home, node):
    node.inject("/api/*", delay=600)

    alone.memory("add", FACT)
    alone.say("Is the ledger up?", "Yes.")
    assert (replies(alone), len(alone.found("ledger")), len(alone.listed())) == ([FACT, "Yes."], 2, 2)
    assert alone.memory("remove", "Postgres")["removed"] == [FACT]
    assert alone.typed("forget --matching ledger --yes").startswith("Forgot 1 turn.")

    assert (alone.listed(), node.requests, holds(home.path, "ledger")) == ([], [], False)


def test_turns_go_in_one_batch_with_their_true_dates_and_ids(alone, node):
    for number in range(50):
        alone.say(f"Question {number}", turn_id=f"t{number}", asked_at=1_600_000_000 + number)
    alone.memory("add", FACT)
    assert queue_of(alone)["waiting"] == 51
    node.requests.clear()

    assert alone.sync() == []

    _status, session = node.call("GET", "/api/memory/sessions/prime-agent:dkg-ui:s")
    assert (session["messages"][0]["ts"], session["messages"][0]["turnId"]) == ("2020-09-13T12:26:40Z", "t0")
    assert (len(node.turns), len(writes(node)), queue_of(alone)["waiting"]) == (50, 1, 0)
    assert FACT in str(alone.query("SELECT ?o WHERE { ?s ?p ?o }", "agent-context", "working-memory", None, "memory"))
    assert node.graphs["agent-context"].announced_by is None


def test_a_node_that_was_reset_is_filled_again(alone, node):
    store_turn(node, "Who wrote the ledger?", "Ada.")
    store_quads(node, [upstream_fact("user", "Likes ledgers"), {**TRIPLE, "object": '"Ledger"@en'}])
    alone.memory("add", FACT)
    alone.say("Is the ledger up?", "Yes.")
    alone.sync()
    before, listed = node.turns, alone.listed()

    node.reset()
    assert queue_of(alone)["waiting"] == 5
    alone.sync(thorough=False)

    assert (node.turns, alone.listed(), queue_of(alone)["waiting"]) == (before, listed, 0)
    assert all(text in node.held() for text in (FACT, "[user]", '"Ledger"@en', "v1:project"))


def test_a_write_that_was_answered_and_then_lost_is_sent_again(alone, node, monkeypatch):
    monkeypatch.setattr(replica, "_SMALL", 0)
    alone.say("First")
    alone.sync()
    node.inject(WRITE, 200, {"written": 1}, times=1)
    alone.say("Second")
    alone.sync(thorough=False)
    assert prompts(node) == ["First"]

    alone.sync(thorough=False)

    assert prompts(node) == ["First", "Second"]


def test_a_pass_with_nothing_to_do_costs_a_large_node_only_counts(alone, node, monkeypatch):
    monkeypatch.setattr(replica, "_SMALL", 0)
    alone.say("First")
    alone.memory("add", FACT)
    alone.sync()
    alone.sync()
    node.requests.clear()

    alone.sync(thorough=False)

    asked = [request.body["sparql"] for request in node.requests if request.method == "POST"]
    assert (len(asked), all(query.startswith("SELECT (COUNT(*)") for query in asked)) == (6, True)


def test_what_others_write_arrives_masked_and_whatever_its_date(dkg, home, node):
    turns.store(
        node, turns.Turn("old", "t", f"Is the ledger up? {node.token}", "Yes.", "stored", "2019-01-01T00:00:00Z")
    )
    store_quads(node, [upstream_fact("memory", FACT)])

    assert replies(dkg) == [FACT, "Yes."]
    assert (stored_turns(home)[0].date[:10], holds(home.store.parent, node.token)) == ("2019-01-01", False)
    assert len(node.turns) == 1


@pytest.mark.parametrize("was_taken_in", [False, True])
def test_a_failed_turn_shows_the_reply_that_mended_it(dkg, node, was_taken_in):
    store_turn(node, "Which port has the ledger?", "Let me che", turnId="t", persistenceState="failed")
    assert not was_taken_in or replies(dkg) == ["Let me che"]

    store_turn(node, "Which port has the ledger?", "It uses port 7431.", turnId="t")

    assert replies(dkg) == ["It uses port 7431."]


def test_an_answer_replaces_a_failure_on_the_node_too(dkg, node):
    dkg.say("Hello", "Half", turn_id="t", failure="aborted")
    dkg.say("Hello", "Whole", turn_id="t")

    assert ([(turn.assistant, turn.state) for turn in node.turns], "Half" in node.held()) == (
        [("Whole", "stored")],
        False,
    )


@pytest.mark.parametrize("order", ["node first", "store first", "at once"])
def test_a_turn_that_the_ui_and_a_hook_both_store_is_there_once(alone, node, order):
    if order == "node first":
        store_turn(node, "Hello", "Hi", "s", turnId="c1")
        alone.sync()
    alone.say("Hello", "Hi", turn_id="c1")
    alone.sync()
    if order == "at once":
        turns.write_turn(node, turns.Turn("prime-agent:dkg-ui:s", "c1", "Hello", "Hi", "stored"))
    else:
        store_turn(node, "Hello", "Hi", "s", turnId="c1")
    alone.sync()

    assert (node.held().count('"Hello"'), [item["agent"] for item in alone.listed()]) == (1, ["prime"])


@pytest.mark.parametrize("fault", [{"status": 500}, {"status": 400}, {"status": 207}, {"drop": True}])
def test_turns_that_fail_hold_up_no_others_and_are_named(alone, node, fault):
    node.inject(WRITE, holding="poison", **fault)
    for number in range(40):
        alone.say(f"poison {number}" if number in (0, 1, 30) else f"Question {number}")

    assert alone.sync() == []

    failing = [item["id"] for item in alone.listed("search poison")]
    status = alone.typed("status")
    assert (len(node.turns), [one in status for one in failing], "3 rejected" in status) == (37, [True] * 3, True)
    node.faults.clear()
    assert (alone.typed("sync"), len(node.turns)) == ("Nothing waits for the node.", 40)


@pytest.mark.parametrize("status", [401, 404, 503, 500])
def test_a_node_that_takes_no_write_gets_few_requests_and_later_everything(alone, node, status):
    node.inject(WRITE, status)
    for number in range(200):
        alone.say(f"Question {number}")

    assert [failure.status for failure in alone.sync()] == [status]
    assert len(writes(node)) <= 31

    node.faults.clear()
    assert (alone.sync(), len(node.turns)) == ([], 200)


@pytest.mark.parametrize("asset", ["memory", "turn-notes"])
def test_trouble_with_one_asset_holds_up_no_other(alone, node, asset):
    node.inject("/api/query", 500, holding=f'"assertionName": "{asset}"')
    alone.memory("add", FACT)
    alone.say("Hello")

    assert (len(alone.sync()), prompts(node)) == (1, ["Hello"])


def test_a_sealed_asset_is_named_with_the_way_out(dkg, node):
    dkg.memory("add", FACT)
    node.call("POST", "/api/knowledge-assets/memory/wm/finalize", {"contextGraphId": "agent-context"})

    dkg.memory("add", "Another ledger")
    dkg.memory("remove", FACT)

    assert dkg.found("ledger") == ["Another ledger"]
    assert all(
        text in dkg.typed("status") for text in ("prime_adapter_memory_assertion", "the node keeps what is in it")
    )


@pytest.mark.parametrize("limit", ["rows", 413, 504])
def test_all_is_read_from_a_node_that_limits_its_answers(alone, node, limit):
    for number in range(30):
        store_turn(node, f"Question {number}", "Done.")
    store_quads(node, [upstream_fact("memory", f"Fact {number}") for number in range(30)])
    if limit == "rows":
        node.most_rows = 7
    else:
        node.inject("/api/query", limit, holding=f"LIMIT {reading.MOST_ROWS}")

    assert (alone.sync(), len(alone.listed("list --limit 99"))) == ([], 60)


def test_forgetting_takes_the_text_off_the_node_and_nothing_else(dkg, home, node):
    tools = [{"name": "grep", "args": {"pattern": "tea"}, "result": ""}]
    store_turn(node, "From the UI, with a tool", "Done.", toolCalls=tools)
    store_turn(node, "About the quagga", "Done.", "doomed", toolCalls=[{**tools[0], "args": {"pattern": "okapi"}}])
    kept, doomed = (turn.messages[0] for turn in node.turns)
    mentions = {"tea": [kept, doomed], "zebra": [doomed]}
    quads = [(f"urn:dkg:entity:{name}", f"{DKG}mentionedIn", one) for name in mentions for one in mentions[name]]
    quads += [
        ("urn:m", f"{DKG}extractedFrom", "urn:dkg:chat:session:prime-agent:dkg-ui:doomed"),
        ("urn:m", f"{DKG}contains", "urn:wildebeest"),
    ]
    quads += [
        ("urn:wildebeest", "urn:name", '"Wildebeest"'),
        (kept, "urn:of-a-later-node", '"mine"'),
        (doomed, "urn:of-a-later-node", '"klipspringer"'),
    ]
    writing.write(dkg.settings.node(), TURNS, quads)
    dkg.memory("add", "A quagga fact")
    dkg.memory("add", FACT)
    dkg.say("Ours")
    before = [turn for turn in node.turns if "quagga" not in turn.user]

    dkg.typed("forget --matching quagga --yes")

    assert [
        word
        for word in ("quagga", "okapi", "zebra", "wildebeest", "klipspringer")
        if word in node.held() or holds(home.path, word)
    ] == []
    assert [(turn.user, turn.messages) for turn in node.turns] == [(turn.user, turn.messages) for turn in before]
    assert [text for text in (FACT, "entity:tea", '"mine"', "pattern") if text not in node.held()] == []
    assert doomed not in node.held()


def test_what_the_ui_stores_during_a_rewrite_is_kept(alone, node, monkeypatch):
    alone.say("About the quagga")
    alone.sync()
    alone.typed("forget --matching quagga --yes")
    save, late = replica.Replica._save_residue, ["Second", "First"]

    def save_while_the_ui_stores(self, part, is_wiping):
        save(self, part, is_wiping)
        if late and part.place == "turns":
            store_turn(node, late.pop(), "Done.")

    monkeypatch.setattr(replica.Replica, "_save_residue", save_while_the_ui_stores)

    assert (alone.sync(), prompts(node)) == ([], ["First", "Second"])


def test_a_discard_that_the_node_loses_in_a_crash_brings_nothing_back(dkg, node):
    dkg.say("About the quagga")
    dkg.memory("add", "A quagga fact")
    on_disk = list(node.triples.store)
    dkg.typed("forget --matching quagga --yes")

    node.triples.store.extend(on_disk)

    assert (dkg.listed(), "quagga" in node.held()) == ([], False)


def test_a_turn_that_is_forgotten_on_its_way_to_the_node_does_not_stay_there(alone, node, monkeypatch):
    alone.say("About the quagga")
    write = writing.write

    def write_and_forget(client, asset, quads):
        write(client, asset, quads)
        assert asset != TURNS or "Forgot" in alone.typed("forget --matching quagga --yes")

    monkeypatch.setattr(writing, "write", write_and_forget)
    alone.sync()

    assert (queue_of(alone)["deletions"], alone.sync(), node.held()) == (1, [], "")


def test_an_erase_with_the_node_down_also_takes_what_only_the_node_had(alone, node):
    alone.say("Ours")
    alone.sync()
    store_turn(node, "Never seen", "Done.")
    store_quads(node, [upstream_fact("memory", "Never seen either")])
    node.stop()

    assert "The node still has the deleted text" in alone.typed("erase --all --yes")
    alone.say("Afterwards")
    node.start()
    store_turn(node, "From the UI, afterwards", "Done.")
    alone.sync()

    assert (
        prompts(node) == sorted(item["prompt"] for item in alone.listed()) == ["Afterwards", "From the UI, afterwards"]
    )
    assert "Never" not in node.held()


def test_retention_goes_by_the_true_date_and_needs_no_playbook(dkg, home, node):
    dkg.say("About the quagga", asked_at=time.time() - 40 * 86400)
    dkg.say("Recent", asked_at=time.time() - 20 * 86400)

    dkg.configure(retention_days=30).sync()

    assert (prompts(node), holds(home.store.parent, "quagga")) == (["Recent"], False)
    assert "retention  erase  turns from before" in dkg.typed("log")


def test_each_turn_goes_to_its_own_agents_node_alone(dkg, home, node, tmp_path):
    with DkgNode(tmp_path / "second", tmp_path / "agent") as second:
        agents = {"claude": {"daemon_url": second.url, "dkg_home": str(second.dkg_home)}, "codex": {"use_node": False}}
        for name, keys in agents.items():
            connection = Connection(*CODING_AGENTS[name].connection(home.path / name))
            write(connection.config, keys)
            write(home.data / "agents" / f"{name}.json", connection.stored(home.path))
            say(connection.settings(), f"Ledger of {name}")
        dkg.say("Ledger of prime")
        assert (prompts(node), prompts(second), len(dkg.found("ledger"))) == (
            ["Ledger of prime"],
            ["Ledger of claude"],
            3,
        )

        assert "Erased 1 turn(s)" in dkg.typed("erase --all --agent claude --yes")
        shutil.rmtree(home.path / "codex")
        shutil.rmtree(home.path / "claude")
        dkg.sync()

        assert (prompts(node), second.held(), len(dkg.found("ledger"))) == (["Ledger of prime"], "", 2)


def test_a_node_that_comes_later_gets_everything(dkg, node):
    dkg.configure(use_node=False).say("Hello")
    assert node.requests == []

    dkg.configure(use_node=True).sync()

    assert prompts(node) == ["Hello"]


def test_half_of_a_surrogate_pair_in_an_id_blocks_nothing(dkg, node):
    dkg.say("Odd", session_id="a \ud83d> <b", turn_id="\udc00")
    dkg.say("Next")

    assert (prompts(node), len(dkg.listed())) == (["Next", "Odd"], 2)


def test_the_body_of_an_imported_file_is_found_at_once(alone, home, node):
    alone.sync()
    assert alone.found("zebra valve") == []
    filler = "Nothing of note here.\r\n\r\n" * 500
    file = write(home.path / "docs" / "runbook.md", f"# Runbook\r\n\r\n{filler}Bleed the zebra valve weekly.\r\n")
    alone.configure(import_roots=[str(file.parent)]).context_graph_create("agent-context")

    imported = alone.knowledge_asset_import_file("agent-context", "runbook", str(file))
    (hit,) = alone.memory_search("zebra valve")["hits"]

    assert (hit["source"], hit["path"]) == ("document", imported["assertionUri"])
    assert "Bleed the zebra valve weekly." in hit["snippet"]
    alone.knowledge_asset_discard("agent-context", "runbook")
    alone.knowledge_asset_write("agent-context", "services", [TRIPLE])
    assert (alone.found("zebra valve"), alone.found("ledger")) == ([], ["Ledger"])
    node.stop()
    assert (alone.found("ledger"), "is down" in alone.memory_search("ledger", 5, "other")["note"]) == (["Ledger"], True)


def test_the_status_of_a_node_with_500_graphs_is_a_count_and_the_agents_own(dkg, node):
    for number in range(500):
        graphs.add(node, f"graph-{number}", f"Graph {number}", private=False)
    dkg.memory("add", FACT)
    status = dkg.status()
    assert (status["contextGraphCount"], status["contextGraphs"][0]["id"]) == (len(node.graphs), "agent-context")
    assert len(str(status)) < 12_000
