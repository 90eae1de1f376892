"""Each way into the node, other than a turn."""

import secrets

import pytest
from dkg_fleet.settings import Connection
from dkg_fleet.shared.errors import DkgError

from tests.support.homes import write
from tests.support.tools import TRIPLE, holds, store_quads, upstream_fact

KEY = "ghp_" + secrets.token_hex(18)


def sent(node):
    return b"".join(request.raw for request in node.requests).decode(errors="replace")


def test_a_fact_is_masked_and_the_reply_says_so(dkg, node):
    assert "masked" not in dkg.memory("add", "Nothing to hide")
    assert "[masked]" in dkg.memory("add", f"The node takes {node.token}")["masked"]
    assert node.token not in sent(node)
    assert dkg.memory("remove", f"The node takes {node.token}")["removed"] == ["The node takes [masked]"]


def test_what_an_earlier_release_queued_is_masked_on_its_way(dkg, home, node):
    turn = {"sessionId": "s", "turnId": "t", "userMessage": KEY, "assistantReply": KEY}
    write(home.agent_dir / "dkg-unsent/1.json", {"formatVersion": 1, "turn": turn})
    write(
        home.agent_dir / "dkg-unsent/2.json", {"formatVersion": 1, "fact": {"action": "add", "content": f"Use {KEY}"}}
    )
    assert (len(dkg.listed()), len(node.turns)) == (2, 1)
    assert (KEY in sent(node), holds(home.path, KEY)) == (False, False)


def test_a_fact_that_was_stored_in_clear_can_still_be_removed(dkg, node):
    store_quads(node, [upstream_fact("memory", f"Use {KEY} for CI")])
    assert len(dkg.memory("remove", f"Use {KEY} for CI")["removed"]) == 1


def test_another_agents_secrets_and_the_wallets_keys_are_known(dkg, home, node):
    plain, wallet = "correct-horse-battery-staple", secrets.token_hex(32)
    env = write(home.path / ".hermes/.env", f"API_SERVER_KEY={plain}\nMODEL=a-long-and-harmless-name\n")
    hermes = Connection("hermes_adapter", env.with_name("dkg.json"), env.with_name("state"), "default", env)
    write(home.path / ".local/share/dkg-fleet/agents/hermes.json", hermes.stored(home.path))
    write(home.dkg_home / "wallets.json", {"wallets": [{"privateKey": f"0x{wallet}"}]})
    dkg.memory("add", f"Ride {plain}, a-long-and-harmless-name, sha256:{wallet}")
    assert [text in sent(node) for text in (plain, wallet, "a-long-and-harmless-name")] == [False, False, True]


def test_triples_files_and_messages_are_masked(dkg, home, node):
    team, digest = dkg.context_graph_create("Team", description=KEY)["created"], secrets.token_hex(32)
    values = {"name": f'"{KEY}"@en', "url": f"https://ada:{KEY}@example.org/", "password": "hunter2hunter2"}
    quads = [{**TRIPLE, "predicate": f"urn:x:{name}", "object": value} for name, value in values.items()]
    checksum = {**TRIPLE, "predicate": "urn:x:sha256", "object": digest}
    notes = write(home.path / "notes" / "a.md", f"# Notes\r\nCaf\xe9 {KEY}\r\n".encode("latin-1"))
    dkg.configure(import_roots=[str(notes.parent)], allow_messaging=True)
    assert "masked" in dkg.knowledge_asset_write(team, "a", [*quads, checksum])
    assert "masked" in dkg.knowledge_asset_import_file(team, "b", str(notes))
    assert b"# Notes\r\nCaf\xe9 [masked]\r\n" in node.requests[-1].raw
    node.inject("/api/chat", 200, {"delivered": True})
    assert "masked" in dkg.send_message("a-peer", f"Use {KEY}")
    assert [text in sent(node) for text in (KEY, "hunter2", digest)] == [False, False, True]

    write(notes, f"# Notes\n{KEY}".encode("utf-16"))
    with pytest.raises(DkgError, match="Save it as UTF-8"):
        dkg.knowledge_asset_import_file(team, "c", str(notes))


@pytest.mark.parametrize("part", ["subject", "predicate", "object"])
def test_a_secret_in_an_identifier_is_refused(dkg, node, part):
    team, plain = dkg.context_graph_create("Team")["created"], secrets.token_hex(8)
    for secret in (KEY, node.token, f"db://ada:{plain}@host", f"api?access_token={plain}"):
        with pytest.raises(DkgError, match=f"the {part} of a quad holds a secret"):
            dkg.knowledge_asset_write(team, "a", [{**TRIPLE, part: f"urn:x:{secret}"}])
    assert not any(secret in sent(node) for secret in (KEY, plain))
    harmless = (f"urn:tx:0x{secrets.token_hex(32)}", f"urn:token:{plain}", f"urn:doc:{secrets.token_urlsafe(32)}")
    dkg.knowledge_asset_write(team, "a", [{**TRIPLE, part: identifier} for identifier in harmless])


def test_a_fact_that_holds_a_known_secret_in_clear_can_be_removed(dkg, node):
    dkg.configure(bridge_token="correct-horse-battery-staple")
    store_quads(node, [upstream_fact("memory", "Ride correct-horse-battery-staple to work")])
    assert len(dkg.memory("remove", "Ride correct-horse-battery-staple to work")["removed"]) == 1


@pytest.mark.parametrize("name", ["settings.json", "notes.log"])
def test_utf_16_is_not_taken_for_a_binary_document(dkg, home, node, name):
    path = write(home.path / "docs" / name, "")
    path.write_text(KEY, encoding="utf-16")
    dkg.configure(import_roots=[str(path.parent)])
    with pytest.raises(DkgError, match="Save it as UTF-8"):
        dkg.knowledge_asset_import_file("team", "notes", str(path))


def test_another_agents_facts_cannot_be_shared(dkg, home, node):
    config = write(home.path / ".hermes/dkg.json", {"context_graph": "own", "memory_assertion": "facts"})
    hermes = Connection("hermes_adapter", config, config.with_name("state"))
    write(home.path / ".local/share/dkg-fleet/agents/hermes.json", hermes.stored(home.path))
    with pytest.raises(DkgError, match="holds the agents' memory"):
        dkg.configure(allow_sharing=True).knowledge_asset_share("own", "facts")


def test_a_fact_is_masked_before_it_is_on_disk(dkg, home, node):
    dkg.memory("replace", f"Now {node.token}", old_text=f"Was {KEY}")
    assert [holds(home.data, text) for text in ("Now [masked]", node.token, KEY)] == [True, False, False]
