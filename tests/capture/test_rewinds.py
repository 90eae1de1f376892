"""Which turns a transcript says were undone."""

import json

import pytest
from dkg_fleet.capture.gemini import GeminiReader
from dkg_fleet.store.entries import stamp

from tests.support.homes import write
from tests.support.tools import stored_turns


def undone(past):
    past.imported()
    return [turn.text for turn in stored_turns(past.home) if turn.is_undone]


@pytest.fixture
def rows(past):
    """Of Claude Code, with a second turn that has followed the first."""
    rows = past.session("claude").turn("First").add("system", uuid="first")
    return rows.prompt("Second", parentUuid="first").answer("Done.").stop()


def test_an_esc_does_not_undo_the_turn_of_another_terminal(past, rows):
    rows.prompt("Oops", parentUuid="first").prompt("Third", parentUuid="first")
    rows.add("last-prompt", explicit=True, uuid=None).answer("Done.").stop()
    assert (undone(past), [turn.text for turn in stored_turns(past.home)]) == ([], ["First", "Second", "Third"])


@pytest.mark.parametrize(("about", "expected"), [({}, ["Second"]), ({"messagesSummarized": 2}, [])])
def test_a_compaction_shows_a_rewind_before_it_unless_it_is_of_those_turns(past, rows, about, expected):
    rows.add("system", subtype="compact_boundary", logicalParentUuid="first", compactMetadata=about)
    rows.prompt("Third").add("last-prompt", explicit=True, uuid=None).answer("Done.").stop()
    assert undone(past) == expected


def test_a_rewind_of_codex_to_its_first_prompt_undoes_all_and_outlasts_an_import_before_the_next(past):
    rows = past.session("codex").turn("First").turn("Second")
    header = json.loads(rows.path.read_text().partition("\n")[0])["payload"]
    rows.path = rows.path.with_stem(f"{rows.path.stem}_new")
    rows.add("session_meta", payload=header)
    assert undone(past) == []
    rows.turn("Third")
    assert undone(past) == ["First", "Second"]


def test_a_rewind_of_gemini_to_a_compactions_copy_undoes_the_original(tmp_path):
    def said(moment, kind, text):
        return {"id": f"at {moment}", "timestamp": stamp(moment), "type": kind, "content": [{"text": text}]}

    rows = [{"sessionId": "s"}, said(10, "user", "First"), said(11, "gemini", "One")]
    rows += [said(20, "user", "Second"), said(21, "gemini", "Two"), said(30, "user", "</state_snapshot>")]
    rows += [said(30.1, "gemini", "Got it. Thanks for the additional context!"), said(30.2, "user", "Second")]
    rows += [said(30.3, "gemini", "Two"), {"$rewindTo": "at 30.2"}, said(40, "user", "Third"), said(41, "gemini", "3")]
    write(tmp_path / ".project_root", str(tmp_path))
    text = "".join(f"{json.dumps(row, separators=',:')}\n" for row in rows)
    with write(tmp_path / "chats/a.jsonl", text).open("rb") as stream:
        assert [turn.undoes for turn in GeminiReader(stream, {}).turns(())] == [(), (), ((20, 30.3),)]
