"""What leaves the context of the real Hermes, which tells no provider of it."""

import json

import pytest

from tests.doubles.model import Answer
from tests.hermes.support import converge
from tests.support.command import dkg_fleet
from tests.support.tools import stored_turns

pytestmark = pytest.mark.slow


@pytest.fixture
def say(home, profile, node, model, hermes):
    """In a chat that has begun. It was given one fact at the start, and another is there for a prompt to recall."""

    def say(text, reply="Fine."):
        """How often the model has the digest's fact, and the one that a prompt recalls."""
        model.reset()
        model.script(Answer(reply))
        hermes.chat("1001", "dm", text)
        return [json.dumps([one.body for one in model.requests[:1]]).count(word) for word in ("heron", "kestrel")]

    hermes.add_bot()
    converge(home, config={"gateway_url": hermes.url, "chat_owners": ["testchat:1001"]})
    dkg_fleet(home, "add", "The staging database is called heron.")
    with hermes.gateway():
        assert say("Good morning") == say("How are you") == [1, 0]
        dkg_fleet(home, "add", "The billing queue is called kestrel.")
        yield say


def test_what_the_gateways_undo_retry_and_compress_took_comes_again(home, model, say):
    assert say("What is the billing queue called?") == [1, 1]
    say("/undo")
    say("/approve")
    assert say("So what is the billing queue called?") == say("/retry") == [1, 1]
    assert "What is the billing" not in json.dumps(model.requests[0].body)
    say("/branch")
    assert say("Once more, what is the billing queue called?") == [1, 1]
    assert json.dumps(model.requests[0].body).count("So what is the billing") == 1
    assert len({turn.session for turn in stored_turns(home)}) == 2
    for number in range(5):
        say(f"Filler {number}", "Lorem ipsum dolor. " * 900)
    say("/compress")
    assert say("Tell me what the billing queue is called") == say("Good night") == [1, 1]
    assert [turn.text for turn in stored_turns(home) if turn.is_undone] == ["What is the billing queue called?"]


@pytest.mark.parametrize("loss", [["/undo", "/approve"], [*(f"Filler {number}" for number in range(5)), "/compress"]])
def test_a_branch_gets_what_its_parent_had_just_lost(say, loss):
    for text in ("What is the billing queue called?", *loss, "/branch"):
        say(text, "Lorem ipsum dolor. " * 900)
    assert say("So what is the billing queue called?")[1] == 1
