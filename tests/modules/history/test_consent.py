"""An import, and whoever reads transcripts, go by the same rules as a live session."""

import pytest

from tests.modules.history.sessions import Session, history, ids, info
from tests.support import prime
from tests.support.homes import write
from tests.support.tools import Tools


def choose(home, **choices):
    write(home.path / ".config/dkg-fleet/choices.json", {"formatVersion": 1, **choices})


def prompts(node):
    return [turn.user for turn in node.turns]


def test_nothing_is_imported_during_a_pause_and_never_what_was_said_in_one(home, root, node):
    session = Session("one").turn("Before")
    pause = {"from": session.clock + 0.5}
    session.turn("During")
    session.turn("After").save(root)
    choose(home, pauses=[pause])
    assert "has paused" in history(home).succeeded().warnings
    assert node.turns == []
    choose(home, pauses=[pause | {"until": pause["from"] + 2}])
    assert history(home)["imported"] == 2
    assert prompts(node) == ["Before", "After"]


def test_an_excluded_folder_is_not_imported_even_through_a_fork(home, root, node):
    private = Session("private", cwd="/work/client/api").turn("Confidential")
    private.save(root)
    private.fork("fork", day=1).turn("Elsewhere").save(root)
    Session("mine", cwd="/work/diary").turn("Personal").save(root)
    prime.run(home).succeeded()
    dkg = Tools(home.config).configure(exclude_paths=["/work/client"], recall_from="all")
    choose(home, excluded=["/work/diary"])
    history(home).succeeded()
    assert prompts(node) == ["Elsewhere"]
    assert '"/work/app"' in [one["object"] for one in dkg.knowledge_asset_query("agent-context", "turn-notes")["quads"]]

    choose(home)
    dkg.configure(store_turns=False)
    assert "store_turns is false" in history(home).warnings
    dkg.configure(store_turns=True)
    history(home).succeeded()
    assert sorted(prompts(node)) == ["Elsewhere", "Personal"]


def test_the_prompt_is_what_was_typed(home, root, node):
    skill = '<skill name="tidy" location="/a/SKILL.md">\nLong text.\n</skill>\n\nthe parser'
    Session("one").turn(skill).turn('<file name="/a/b.txt">\nLong text.\n</file>\nSum it up').save(root)
    history(home).succeeded()
    assert prompts(node) == ["/skill:tidy the parser", "@/a/b.txt Sum it up"]


@pytest.mark.parametrize("check", [False, True])
def test_no_text_of_an_excluded_or_paused_session_is_returned_and_the_rest_is_logged(home, root, node, check):
    prime.run(home, config={"exclude_paths": ["/work/clients/*"]}).succeeded()
    client = Session("client", cwd="/work/clients/acme/api").turn("Quagga price").edit("a.py", new="quagga")
    paused = Session("paused", day=2).turn("Quagga diary")
    child = Session("child", day=4, cwd="/tmp", rlmDepth=1, parentSession=str(client.save(root))).task("Quagga task")
    child.save(home.agent_dir / "session-artifacts/client/sub-1")
    paused.fork("orphan", day=5).save(root)
    for session in (client.fork("fork", day=1), Session("diary", day=3, cwd="/work/diary").turn("Quagga")):
        session.save(root)
    choose(home, excluded=["/work/diary"], pauses=[{"from": paused.clock - 1.5, "until": paused.clock - 0.5}])
    log = home.path / ".config/dkg-fleet/log.jsonl"

    result = info(home, include_text=True, check=check).succeeded()
    reasons = {one["id"]: one["withheld"] for one in result["transcripts"]}
    assert reasons == {**dict.fromkeys(["client", "fork", "child", "diary"], "excluded"), "orphan": "paused"}
    assert ("quagga" in str(result).lower(), ids(home, search="quagga"), log.exists()) == (False, [], False)

    Session("open", day=6).turn("Quagga for all").save(root)
    assert "Quagga for all" in str(info(home, include_text=True, check=check)["transcripts"])
    assert "the text of 1 of" in log.read_text()
    choose(home, pauses=[{"from": 2e9}])
    assert "Quagga" not in str(info(home, include_text=True, check=check).succeeded())
