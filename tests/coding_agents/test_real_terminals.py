"""What only the terminal of a real coding agent can do, such as taking a turn back or forking a session."""

import json

import pytest

from tests.coding_agents.support import settle
from tests.coding_agents.terminal import Terminal
from tests.doubles.model import Answer
from tests.support.agents import wait_for
from tests.support.coding_agents import any_agent
from tests.support.command import dkg_fleet
from tests.support.repositories import repository
from tests.support.tools import stored_turns

pytestmark = pytest.mark.slow

ENTER, ESC, UP, CLEAR = "\r", "\x1b", "\x1b[A", "\x15"
PROMPT, UNDONE = "Set the retries of the billing queue", "The billing queue now retries 50 times."
REWIND = {
    "claude": [("/rewind", "Restore"), (ENTER, "(current)"), (UP, ""), (ENTER, "Never mind"), (ENTER, "")],
    "codex": [(ESC, "esc"), (ESC, "Browsing transcript"), (ENTER, "Conversation reverted")],
    "gemini": [("/rewind", "Jump back"), (ENTER, "Stay at"), (UP, ""), (ENTER, "Confirm Rewind"), (ENTER, "Shift+Tab")],
    "copilot": [("/rewind", "Rewind the"), (ENTER, "Navigate"), (ENTER, "Conversation only"), (ENTER, "Rewound")],
    "opencode": [("/undo", "Undo previous"), (ENTER, "reverted")],
}
FORK = {
    "claude": [("/branch", "Create a branch"), (ENTER, "Branched session")],
    "codex": [("/fork", "fork the current"), (ENTER, "Use current Git"), (ENTER, "Fork created")],
    "copilot": [("/fork", "/fork"), (ENTER, "Forked from")],
    "opencode": [("/fork", "Fork session"), (ENTER, "Full session"), (ENTER, "")],
}


@pytest.fixture
def session(name, home, model):
    """After one turn. The model was given one fact at the start, and another is there for a prompt to recall."""

    def ask(prompt, answer):
        """How often the model has each fact."""
        model.script(Answer(answer))
        terminal.enter(prompt)
        wait_for(lambda: answer in [turn.reply for turn in stored_turns(home)], "the turn to be stored")
        settle(home)
        return [json.dumps(model.requests[-1].body).count(text) for text in ("heron", "kestrel")]

    with any_agent(name, home, model) as program:
        dkg_fleet(home, "add", "The staging database is called heron.", cwd=(shop := repository(home.path / "shop")))
        with Terminal(program, shop) as terminal:
            assert ask("Good morning", "Hello.") == [1, 0]
            dkg_fleet(home, "add", "The billing queue is called kestrel.", cwd=shop)
            yield terminal, ask, lambda prompt: program.ask(prompt, Answer("Elsewhere."), cwd=shop)


def ask_and_hold(terminal, model, home, held):
    """Until Claude Code has sent the prompt, and has written its row."""
    model.script(held)
    terminal.enter(PROMPT)
    wait_for(held.reached.is_set, "the request")
    wait_for(lambda: any(PROMPT in one.read_text() for one in home.path.glob(".claude/projects/*/*.jsonl")), "its row")


@pytest.mark.parametrize("name", REWIND)
def test_an_undone_turn_is_not_recalled_and_what_it_was_given_comes_again(name, home, session):
    terminal, ask, ask_elsewhere = session
    assert ask(PROMPT, UNDONE) == [1, 1]
    for keys, sign in REWIND[name]:
        terminal.operate(keys, sign)
    # Each offers the undone prompt for editing. Claude Code's file tells of a rewind only after the next prompt.
    assert ask(" anew", "The billing queue keeps its retries.") == [1, name != "claude"]
    assert ask("What is the billing queue called", "As I said.") == [1, 1]
    dkg_fleet(home, "import", "--history", "--yes")
    assert [turn.is_undone for turn in stored_turns(home)] == [False, True, False, False]
    recalled = ask_elsewhere("How often does the billing queue retry?")
    assert ("keeps its retries" in recalled, "50 times" in recalled) == (True, False)


@pytest.mark.parametrize("name", FORK)
def test_a_fork_is_not_given_what_it_has_of_its_parent(name, home, model, session):
    terminal, ask, _ask_elsewhere = session
    assert ask(PROMPT, UNDONE) == ask("Thank you", "Gladly.") == [1, 1]
    for keys, sign in FORK[name]:
        terminal.operate(keys, sign)
    assert ask("How often does the billing queue retry", "As I said.") == [1, 1]
    assert json.dumps(model.requests[-1].body).count(UNDONE) == 1
    assert len({turn.session for turn in stored_turns(home)}) == 2


@pytest.mark.parametrize("name", ["claude"])
def test_a_rewind_in_a_fork_gives_back_what_it_had_of_its_parent(name, home, session):
    terminal, ask, _ask_elsewhere = session
    assert ask(PROMPT, UNDONE) == [1, 1]
    for keys, sign in (*FORK[name], *REWIND[name]):
        terminal.operate(keys, sign)
    ask(" anew", "It keeps its retries.")
    assert ask("What is the billing queue called", "As I said.") == [1, 1]
    assert not any(turn.is_undone for turn in stored_turns(home))


@pytest.mark.parametrize("name", ["opencode"])
def test_a_fork_inherits_nothing_from_a_session_that_ran_during_its_parents_compaction(name, home, model, session):
    terminal, ask, ask_elsewhere = session
    assert ask(PROMPT, UNDONE) == [1, 1]
    summaries, usual = [held := Answer("A summary.", hold=True)], model.answer
    model.answer = lambda request: summaries.pop() if summaries else usual(request)  # a script is for turns alone
    terminal.enter("/compact")
    wait_for(held.reached.is_set, "the request")
    assert "kestrel" in ask_elsewhere("What is the billing queue called?")
    held.release()
    terminal.wait_for("A summary.")
    for keys, sign in FORK[name]:
        terminal.operate(keys, sign)
    assert ask("So what is the billing queue called", "As I said.")[1] >= 1


@pytest.mark.parametrize("name", ["codex"])
@pytest.mark.parametrize(
    "loss",
    [[*REWIND["codex"], (CLEAR, "")], [("/compact", "compact"), (ENTER, "ompacted")]],
    ids=["rewind", "compaction"],
)
def test_a_fork_gets_what_its_parent_had_just_lost(name, model, session, loss):
    terminal, ask, _ask_elsewhere = session
    assert ask(PROMPT, UNDONE) == [1, 1]
    model.script(Answer("A summary."))
    for keys, sign in (*loss, *FORK[name]):
        terminal.operate(keys, sign)
    model.reset()
    assert ask("What is the billing queue called", "As I said.")[1] == 1


@pytest.mark.parametrize("name", ["claude"])
def test_a_prompt_that_esc_has_taken_back_is_gone_and_its_recall_comes_again(home, model, session):
    terminal, ask, _ask_elsewhere = session
    ask_and_hold(terminal, model, home, held := Answer("Never seen", hold=True))
    terminal.operate(ESC, "billing queue")
    held.release()
    assert ask(" anew", "Done.") == [1, 1]
    assert [turn.text for turn in stored_turns(home)] == ["Good morning", f"{PROMPT} anew"]


@pytest.mark.parametrize("name", ["claude"])
def test_typing_into_a_turn_that_has_no_answer_yet_takes_nothing_back(home, model, session):
    terminal, ask, _ask_elsewhere = session
    ask_and_hold(terminal, model, home, held := Answer("Set.", hold=True))
    model.script(Answer("As I said."))
    terminal.enter("And what is the billing queue called")
    terminal.wait_for("Queued")
    settle(home)
    held.release()
    wait_for(lambda: len(stored_turns(home)) == 3, "both turns")
    assert ask("Good night", "Bye.") == [1, 1]


@pytest.mark.parametrize("name", ["gemini"])
def test_a_prompt_that_names_the_tag_around_our_recall_is_stored_whole(home, session):
    _terminal, ask, _ask_elsewhere = session
    prompt = "Why is <hook_context> in the log of the billing queue"
    assert ask(prompt, "A hook adds it.") == [1, 1]
    assert stored_turns(home)[-1].text == prompt
