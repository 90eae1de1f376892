"""The tools dkg_memory and memory_search."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from dkg_fleet.shared.errors import DkgError

from tests.support.homes import write
from tests.support.tools import TRIPLE, store_quads, store_turn, stored_turns, upstream_fact

FACT, QUESTION = "Staging runs on Postgres 16", "which database does staging use?"


def test_the_first_fact_makes_a_private_graph_and_a_repeat_writes_nothing(dkg, node):
    assert dkg.found(QUESTION) == []
    assert [dkg.memory("add", FACT)["entries"] for _ in range(2)] == [1, 1]
    assert node.graphs["agent-context"].listing["accessPolicy"] == "private"
    assert dkg.knowledge_asset_query("agent-context", "memory")["count"] == 1
    assert (dkg.found(QUESTION), dkg.recall(QUESTION)) == ([FACT], [{"fact": FACT}])


def test_a_removed_fact_is_gone_with_the_turns_that_quote_it_until_it_is_added_again(dkg, node):
    dkg.memory("add", FACT)
    store_turn(node, "Remember that staging runs on Postgres 16", "Noted.")
    assert len(dkg.found(QUESTION)) == 2
    assert dkg.memory("remove", "postgres  16")["removed"] == [FACT]
    assert (dkg.found(QUESTION), dkg.recall(QUESTION)) == ([], [])
    assert dkg.found(FACT, context_graph_id="agent-context") == []
    dkg.memory("add", FACT)
    assert dkg.found(QUESTION) == [FACT]


def test_replace_keeps_the_target(dkg, node):
    dkg.memory("add", "The user edits in vim", "user")
    assert dkg.memory("replace", "The user edits in emacs", old_text="vim")["target"] == "user"
    assert "vim" not in node.held()
    assert dkg.found("which editor?") == ["The user edits in emacs"]


def test_an_unclear_edit_changes_nothing(dkg):
    facts = [FACT, f"{FACT} with PostGIS"]
    for fact in facts:
        dkg.memory("add", fact)
    for arguments, message in [
        (("replace", "New", None, "Postgres"), r"2 fact\(s\) contain"),
        (("replace", "New"), "old_text must not be blank"),
        (("remove", " "), "content must not be blank"),
        (("remove", "MySQL"), "No fact contains"),
        (("remove", FACT, "user"), "No fact contains"),
    ]:
        with pytest.raises(DkgError, match=message):
            dkg.memory(*arguments)
    assert dkg.found(QUESTION) == facts
    assert dkg.memory("remove", FACT)["removed"] == [FACT]


def test_upstreams_facts_are_read_and_stay_removed_when_it_writes_its_list_again(dkg, node):
    path = r"Staging logs are in C:\logs\new"
    stored = [upstream_fact("memory", FACT), upstream_fact("memory", path), upstream_fact("user", "Likes tea")]
    store_quads(node, stored)
    assert dkg.found(QUESTION) == [FACT, path]
    dkg.memory("remove", FACT)
    dkg.memory("remove", "tea", "user")
    store_quads(node, stored)
    assert dkg.found("staging tea") == [path]


def recalled(dkg, prompt):
    """By every route."""
    return [*dkg.found(prompt), *dkg.recall(prompt)]


def test_a_fact_goes_with_its_copies_in_another_case_or_spacing(dkg, node):
    store_quads(node, [upstream_fact("memory", f"{FACT}\n")])
    for action, arguments in [("replace", ("Ledger", None, FACT)), ("remove", (FACT,))]:
        dkg.memory("add", FACT)
        dkg.memory("add", FACT.lower().replace(" ", "  "))
        dkg.memory(action, *arguments)
        assert recalled(dkg, QUESTION) == []


def test_upstream_cannot_bring_a_removed_fact_back_under_another_agents_name(dkg, node):
    dkg.memory("add", FACT)
    dkg.memory("remove", FACT)
    store_quads(node, [upstream_fact("memory", FACT), upstream_fact("user", f"{FACT.upper()} ")])
    assert recalled(dkg, QUESTION) == []


def test_no_part_of_a_quoted_fact_shows_where_a_long_turn_is_cut(dkg, node):
    fact = "The spare key to the server room is with Ingrid"
    dkg.memory("add", fact)
    store_turn(node, f"{fact}. And so on to the ledger. {'More. ' * 50}", "Noted.")
    assert "Ingrid" in dkg.recall("ledger")[0]["user"]
    dkg.memory("remove", fact)
    assert recalled(dkg, "ledger") == []


def test_agents_with_separate_facts_share_turns_and_so_forget_together(dkg, node):
    memories = [("agent-context", "memory"), ("team", "memory"), ("agent-context", "other")]
    for (graph, asset), fact in zip(memories, ["Likes tea", "Uses vim", "Owns billing"], strict=True):
        store_turn(node, fact, "Noted.")
        dkg.configure(context_graph=graph, memory_assertion=asset).memory("add", fact)
        dkg.memory("remove", fact)
        for other_graph, other_asset in memories:
            dkg.configure(context_graph=other_graph, memory_assertion=other_asset)
            assert recalled(dkg, fact) == []


def test_concurrent_writers_lose_nothing(dkg):
    dkg.is_offline = True

    def work(writer):
        dkg.memory("add", f"Ledger draft w{writer}")
        dkg.memory("add", f"Ledger note w{writer}")
        dkg.memory("replace", f"Ledger final w{writer}", old_text=f"draft w{writer}")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert set(dkg.found("ledger")) == {f"Ledger {kind} w{writer}" for kind in ("note", "final") for writer in range(8)}


def test_syntax_in_a_fact_or_a_question_is_text(dkg):
    fact = r'Quote "a\b" } UNION { ?s ?p ?o } # <urn:x:y> DELETE (.*'
    dkg.memory("add", fact)
    dkg.memory("add", FACT)
    assert dkg.found(fact) == [fact]
    assert dkg.found('")) } #') == []
    assert dkg.memory("remove", '"a\\b" }')["removed"] == [fact]


def test_ranking_comes_before_the_limit(dkg, node):
    store_quads(node, [upstream_fact("memory", f"A staging note, number {number}") for number in range(300)])
    dkg.memory("add", FACT)
    for number in range(210):
        store_turn(node, f"Restart staging worker {number}", "Done.")
    store_turn(node, "Why was the staging ledger slow last night, during the long import?", "A missing index.")
    assert dkg.found(QUESTION, limit=1) == [FACT]
    assert dkg.recall("slow staging ledger")[0]["agent"] == "A missing index."


def test_a_message_that_is_linked_to_no_other_is_found(dkg, home, node):
    store_turn(node, "Which port has the ledger?", "The ledger has 7070.")
    node.triples.store.update("DELETE WHERE { GRAPH ?g { ?answer <http://dkg.io/ontology/replyTo> ?prompt } }")
    assert len(dkg.found("ledger")) == 2
    sides = {(turn.text, turn.reply) for turn in stored_turns(home)}
    assert sides == {("Which port has the ledger?", ""), ("", "The ledger has 7070.")}


def test_a_projects_documents_are_searched_with_the_more_trusted_layer_first(dkg, team):
    dkg.configure(allow_sharing=True)
    dkg.knowledge_asset_write(team, "draft", [TRIPLE])
    dkg.knowledge_asset_create(team, "shared", [TRIPLE], also_share_swm=True)
    assert dkg.found("ledger") == []
    hits = dkg.memory_search("ledger", context_graph_id=team)["hits"]
    assert [hit["layer"] for hit in hits] == ["project-swm", "project-wm"]


def test_a_passage_leads_to_the_whole_of_its_document(dkg, home, team):
    paragraphs = [f"Section{number} {'is long. ' * 100}".strip() for number in range(30)]
    path = write(home.path / "notes" / "plan.md", "\n\n".join(paragraphs))
    dkg.configure(import_roots=[str(path.parent)]).knowledge_asset_import_file(team, "plan", str(path))
    (hit,) = dkg.memory_search("section20", context_graph_id=team)["hits"]
    assert paragraphs[20] in dkg.memory_get(hit["id"])["text"]
    pages = [dkg.memory_get(hit["id"], offset=0)]
    while "next_offset" in pages[-1]:
        pages.append(dkg.memory_get(hit["id"], offset=pages[-1]["next_offset"]))
    assert "\n\n".join(page["text"] for page in pages) == path.read_text()


def test_a_sealed_memory_names_the_way_out(dkg, node):
    dkg.memory("add", FACT)
    node.call("POST", "/api/knowledge-assets/memory/wm/finalize", {"contextGraphId": "agent-context"})
    dkg.memory("add", "Another")
    assert "prime_adapter_memory_assertion" in dkg.typed("status")
    assert dkg.configure(memory_assertion="memory-2").memory("add", "Another")["entries"] == 1
    assert dkg.memory("remove", "Another")["entries"] == 0
