import itertools
import time

import pytest
from dkg_fleet.capture.prime.messages import prompt_id

from tests.modules.history.sessions import (
    PERSIST,
    Session,
    copy_fixtures,
    counts,
    history,
    import_once,
    spoil_unnoticed,
    stored,
)
from tests.support.agents import wait_for
from tests.support.homes import TOKEN, write
from tests.support.tools import Tools, stored_turns

pytestmark = pytest.mark.slow


def store(node, session_id, turn_id, prompt, reply="Done."):
    turn = {"sessionId": session_id, "turnId": turn_id, "userMessage": prompt, "assistantReply": reply}
    assert node.call("POST", PERSIST, turn)[0] == 200


def bridged(session, correlation_id, prompt):
    """A turn as our hooks leave it in the transcript when it came through the bridge."""
    session.say("user", prompt)
    data = {"formatVersion": 1, "promptId": prompt_id(session.lines[-1]["message"]), "turnId": correlation_id}
    return session.add("custom", customType="dkg.turn-id", data=data).answer("Done.")


def test_the_samples_are_stored_where_recall_finds_them(installed, node):
    copy_fixtures(installed)
    assert import_once(installed, node) == (9, 0)
    assert [(turn.user, turn.assistant, turn.state) for turn in node.turns[4:6]] == [
        ("CUT once", "echo: CUT once", "stored"),
        ("SLOW answer", "w0 w1 w2", "failed"),
    ]
    assert stored(node)[0] == ("01a2ae34-b69b-7049-9969-109ae7994762", "RECALL Which database does staging use?")
    assert not any(text in node.held() for text in ("Postgres 16", "Let me think"))
    assert "from child" in node.turns[-1].assistant, "the answer that followed the sub-agent's report"
    tools, question = Tools(installed.config).configure(recall_from="all"), "What about the migration notes?"
    assert tools.recall(question)[0]["user"] == "What is left?", "how that exchange ended"


def test_the_result_is_only_counts_and_every_token_is_masked(home, root, node):
    write(home.dkg_home / "auth.token", f"{node.token}\n{TOKEN}\n")
    Session("s").turn(f"Use {node.token}", f"Or {TOKEN}").save(root)
    result = history(home)
    assert result.keys() - {"invocation"} == {"changed", "imported", "already_present"}
    assert [(turn.user, turn.assistant) for turn in node.turns] == [("Use [masked]", "Or [masked]")]


def test_since_selects_turns_and_cwd_sessions(installed, root, node):
    session = Session("long").turn("January")
    session.clock += 40 * 86400
    session.turn("February").save(root)
    Session("other", day=45, cwd="/elsewhere").turn("Elsewhere").save(root)
    assert import_once(installed, node, since="2026-02-01", cwd="/work") == (1, 0)
    assert stored(node) == [("long", "February")]
    assert import_once(installed, node) == (2, 1)


def test_forks_and_copies_repeat_no_turn(installed, root, node):
    first = Session("first").turn("One").turn("Two")
    second = first.fork("second", day=1).turn("Three")
    second.fork("third", day=2).turn("Four").save(root)
    second.save(root)
    first.save(installed.path / ".pi/agent")
    first.turn("Later").save(root)
    assert import_once(installed, node) == (5, 0)
    assert [session for session, _ in stored(node)] == ["first", "first", "first", "second", "third"]
    second.turn("Five").save(root)
    assert import_once(installed, node) == (1, 5)


def test_a_fork_whose_parent_is_gone_repeats_no_turn(installed, root, node):
    parent = bridged(Session("parent").turn("One"), "c1", "Two")
    path = parent.save(root, "named-otherwise")
    assert import_once(installed, node) == (2, 0)
    path.unlink()
    fork = parent.fork("fork", day=1).turn("Three")
    fork.lines[0]["parentSession"] = str(path)
    fork.save(root)
    assert import_once(installed, node) == (1, 2)


def test_a_gap_in_a_line_of_forks_is_counted_exactly(home, root, node):
    first = Session("first").turn("One")
    first.save(root)
    first.fork("deleted", day=1).turn("Two").fork("third", day=2).save(root)
    assert import_once(home, node) == (2, 0)


def test_unrelated_sessions_keep_their_own_turns(home, root, node):
    for name in ("a", "b"):
        bridged(Session(name).turn("Same words, same millisecond"), "c1", f"To {name}").save(root)
    store(node, "a", "c1", "To a")
    assert import_once(home, node) == (3, 1)


@pytest.mark.parametrize("correlation_id", ["c1", "1767225600000-0123456789abcdef"])
def test_a_bridged_turn_keeps_its_correlation_id(home, root, node, correlation_id):
    bridged(Session("s"), correlation_id, "One").save(root)
    assert import_once(home, node) == (1, 0)
    assert node.turns[0].turn_id == correlation_id


def test_a_correlation_id_that_was_used_twice_loses_no_turn(home, root, node):
    bridged(bridged(Session("s"), "c1", "One"), "c1", "Two").save(root)
    assert import_once(home, node) == (2, 0)


def test_a_turn_from_the_ui_before_our_hooks_is_known_by_its_text(home, root, node):
    tag = "\u2063dkg-bridge-turn:0f0e0d0c-0b0a-4908-8706-050403020100\u2063"
    session = Session("s").turn("Go on", "Typed locally.").say("user", f"{tag}Go on").answer("From", "toolUse")
    session.answer("the UI.").turn("Cut short \u00e9", "All of it.").fork("fork", day=1).turn("Go on").save(root)
    session.save(root)
    store(node, "s", "ui-1", " Go on\n", "Fromthe UI.")
    store(node, "s", "ui-2", "Cut short \u00e9", "All")
    assert import_once(home, node) == (2, 2)
    assert sorted(turn.assistant for turn in node.turns) == ["All", "Done.", "Fromthe UI.", "Typed locally."]


def test_a_turn_that_is_still_being_answered_waits(installed, root, node):
    session = Session("s")
    session.clock = time.time() - 60
    steps = [("user", "Go", None), ("assistant", "Looking.", "toolUse"), ("assistant", "Fo", "error")]
    for role, text, stop_reason in steps:
        session.say(role, text, stopReason=stop_reason).save(root)
        assert import_once(installed, node) == (0, 0)
    session.answer("Found.").save(root)
    assert import_once(installed, node) == (1, 0)
    assert node.turns[0].assistant == "Looking.\n\nFound."


def test_an_old_failure_is_stored_as_one(home, root, node):
    Session("s").say("user", "Go").answer("", "error").save(root)
    assert import_once(home, node) == (1, 0)
    assert node.turns[0].state == "failed"


def test_when_nothing_is_new_no_conversation_is_read(installed, root, node):
    paths = [Session(f"s{day}", day=day).turn("Hello").save(root) for day in range(5)]
    history(installed).succeeded()
    for path in paths:
        spoil_unnoticed(path)
    result = history(installed)
    assert (counts(result), result.warnings) == ((0, 5), "")


def test_a_run_that_is_killed_at_any_point_is_finished_by_the_next(installed, root, node):
    for number in itertools.count(1):
        Session(f"s{number}", day=number).turn("One").turn("Two").save(root)
        survived = history(installed, kill_at=number)
        assert sum(counts(history(installed))) == len(stored_turns(installed)) == 2 * number
        if survived:
            break
    assert number > 1


def test_a_rotated_token_is_followed(installed, root, node):
    Session("s").turn("Hello").save(root)
    write(installed.dkg_home / "auth.token", TOKEN)
    assert import_once(installed, node) == (1, 0)


def test_an_id_that_the_node_would_refuse_spoils_only_its_session(home, root, node):
    Session("> } #").turn("One").save(root, "odd")
    bridged(Session("s", parentSession="> } #.jsonl"), '" }', "Two").save(root)
    result = history(home).succeeded()
    assert stored(node) == [("s", "Two")]
    assert "odd.jsonl" in result.warnings


def test_a_node_that_is_down_gets_the_turns_later_with_their_true_dates(installed, root, node):
    node.stop()
    Session("s").turn("Hello").save(root)
    assert counts(history(installed).succeeded()) == (1, 0)
    node.start()
    wait_for(lambda: "2026-01-01T00:00:01" in node.held(), "the worker")


def test_a_turn_that_an_earlier_release_imported_gets_its_true_date(installed, root, node):
    session = Session("s").turn("Hello")
    session.save(root)
    store(node, "s", prompt_id(session.lines[1]["message"]), "Hello")
    assert import_once(installed, node) == (0, 1)
    assert ([turn.date[:10] for turn in stored_turns(installed)], len(node.turns)) == (["2026-01-01"], 1)
    assert time.strftime("%Y-%m-%dT", time.gmtime()) not in node.held()
