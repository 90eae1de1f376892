"""The verbs search, list and forget, and `recall_from`, which does not bind them."""

import shutil

import pytest
from dkg_fleet.capture.remember import remember
from dkg_fleet.recall.search import search

from tests.doubles.node import turns as node_turns
from tests.support import tools
from tests.support.homes import write
from tests.support.tools import holds, store_quads, store_turn, upstream_fact

pytestmark = pytest.mark.usefixtures("account")

FACT = "Grace earns a salary of 90k"


@pytest.fixture
def typed(dkg):
    return dkg.typed


@pytest.fixture
def listed(dkg):
    return dkg.listed


def within(dkg, project, **changes):
    folder = write(dkg.settings.home / project / ".git", "").parent
    return dkg.settings.replace(cwd=folder, **changes)


def say(settings, prompt, reply="Noted.", session="s"):
    tools.say(settings, prompt, reply, session_id=session)
    tools.sync(settings)


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_recall_from(dkg, node, account, listed, is_rebuilt):
    say(within(dkg, "a"), "To reset the database in this repo, run make wipe", "A", "a")
    say(within(dkg, "b"), "I reset the database of this repo by hand, which took all of the afternoon", "B", "b")
    say(within(dkg, "b", role="hermes_adapter", profile="work"), "Reset the repo's database tonight", "Hermes", "c")
    if is_rebuilt:
        shutil.rmtree(account / "store")
        dkg.sync()
    prompt = "reset the database in this repo"

    def seen(recall_from):
        settings = within(dkg, "b", recall_from=recall_from)
        hits = search(settings, prompt)["hits"]
        found = [(hit["snippet"].rpartition(" ")[2], hit.get("other_project")) for hit in hits]
        recalled = {(item["agent"], item.get("other_project")) for item in tools.recall(settings, prompt)}
        assert set() < recalled <= set(found)
        return found

    assert seen("all")[2:] == [("A", str(dkg.settings.home / "a"))]
    assert (sorted(seen("project")), seen("profile")) == ([("B", None), ("Hermes", None)], [("B", None)])
    dkg.configure(recall_from="profile")
    assert len(listed("search reset")) == len(listed()) == 3


def test_list_shows_the_newest_with_date_agent_project_and_id_and_states_its_limit(dkg, node, typed, listed):
    assert typed("list") == "Nothing in memory yet."
    dkg.memory("add", FACT)
    say(within(dkg, "a"), "Hello\x1b[2J")
    turn, fact = listed()
    assert (fact["text"], turn["agent"], turn["project"]) == (FACT, "prime", str(dkg.settings.home / "a"))
    assert typed("list --limit 1").splitlines() == [
        f"{turn['id']}  {turn['date'][:10]}  turn  prime  {turn['project']}",
        "  you: Hello [2J",
        "  agent: Noted.",
        "These are the first 1. --limit shows more.",
    ]


def test_turns_of_one_second_keep_their_order(dkg, node, listed):
    """The node drops the trailing zeros of a time, and as text 05Z comes after 05.1Z."""
    prompts = ["About the ledger", "Open the port", "Thanks", "Goodbye", "Close the port"]
    for prompt, fraction in zip(prompts, ["000", "100", "120", "123", "200"], strict=True):
        created = f"2026-01-02T03:04:05.{fraction}Z"
        node_turns.store(node, node_turns.Turn("s", fraction, prompt, "Ok", "stored", created))
    assert [item["prompt"] for item in listed()] == prompts[::-1]
    _ledger, beside, _apart = listed("search ledger port")
    assert beside["prompt"] == "Open the port"


def test_forget_asks_first_and_takes_exactly_those_also_on_the_node(dkg, node, account, typed, listed):
    dkg.memory("add", FACT)
    dkg.memory("add", "Ada drinks tea")
    store_quads(node, [upstream_fact("memory", FACT.lower())])
    store_turn(node, "Are salaries paid on Fridays?", "Yes.")
    store_turn(node, "Is the ledger up?", "Yes.")
    assert "To forget 2 facts and 1 turn, add --yes" in typed("forget --matching salary")
    assert typed("forget --matching salary", lambda _question: False) == "Nothing was forgotten."
    assert len(listed()) == 5
    assert typed("forget --matching salary", lambda question: FACT in question).startswith("Forgot 2 facts and 1 turn")
    turn, fact = listed()
    assert "nothing was forgotten" in typed(f"forget {turn['id']} 0123 --yes")
    assert typed(f"forget {turn['id']} --yes").startswith("Forgot 1 turn")
    shutil.rmtree(account / "store")
    assert (listed(), dkg.found("salary ledger"), dkg.recall("salary")) == ([fact], [], [])


def test_forget_with_the_node_down_holds_at_once_and_reaches_the_node_later(dkg, node, account, typed, listed):
    dkg.memory("add", FACT)
    dkg.say("Are salaries paid on Fridays?")
    node.stop()
    dkg.say("My salary is too low")
    assert "as soon as it answers" in typed("forget --matching salary --yes")
    assert (dkg.recall("salary"), holds(account, "salar"), "salar" in node.held()) == ([], False, True)
    node.start()
    assert (listed(), "salar" in node.held()) == ([], False)


def test_a_fact_that_is_sent_while_forget_asks_is_forgotten(dkg, node, typed, listed):
    remember(dkg.settings, {"action": "add", "content": FACT})
    dkg.is_offline = True
    assert typed("forget --matching salary", lambda _question: not dkg.sync()).startswith("Forgot")
    assert (dkg.sync(), listed(), FACT in node.held()) == ([], [], False)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("forget", "Give either ids"),
        ("forget --matching the --yes", "too common"),
        ("forget --matching tulips --yes", "Nothing in memory matches."),
        ("search x --limit 101", "100 at most"),
    ],
)
def test_what_cannot_be_done_is_explained(typed, text, answer):
    assert answer in typed(text)


def test_add_saves_a_masked_fact_also_while_the_node_is_down(dkg, node, typed):
    assert typed(f"add The ledger takes {node.token}").splitlines()[0] == "Saved, for every project."
    assert dkg.found("ledger") == ["The ledger takes [masked]"]
    assert "Nothing was saved" in typed("add Ada's tea is green")
    assert "stands for a pipe" in typed("add -")
    node.stop()
    assert typed("add Tea is green") == "Saved, for every project."
    assert dkg.found("tea") == ["Tea is green"]


def test_show_prints_a_whole_turn_or_session(dkg, typed, listed):
    say(dkg.settings, "First", "filler " * 200 + "\nThe fix")
    say(dkg.settings, "Second")
    store = {item["prompt"]: item for item in listed()}
    assert "\n  The fix\n" in typed(f"show {store['First']['id']}")
    assert [item["prompt"] for item in listed(f"show {store['First']['session']}")] == ["First", "Second"]
    assert typed("show 0123") == "Nothing in memory has the id 0123."


@pytest.mark.parametrize("verb", ["list", "search ledger"])
def test_filters(dkg, node, typed, listed, verb):
    for number in range(130):  # more than a search shortlists, and each a better match
        node_turns.store(
            node, node_turns.Turn("old", f"{number}", f"ledger {number}", "", "stored", "2020-01-02T03:04:05Z")
        )
    dkg.memory("add", "ledger fact")
    say(within(dkg, "a"), "ledger of apples, which are stored somewhere")
    say(within(dkg, "b", role="hermes_adapter", profile="work"), "ledger of berries, picked by hand this summer")

    def found(options):
        return sorted((item.get("text") or item["prompt"]).split(",")[0] for item in listed(f"{verb} {options}"))

    assert found("--project ~/a") == found("--agent prime") == ["ledger of apples"]
    assert found("--agent hermes") == found("--agent hermes/work") == ["ledger of berries"]
    assert found("--kind fact") == ["ledger fact"]
    assert found("--since 2d --kind turn") == ["ledger of apples", "ledger of berries"]
    assert found("--since 2020-02-01") == ["ledger fact", "ledger of apples", "ledger of berries"]
    assert typed(f"{verb} --project ~/a --agent hermes") == "Nothing in memory matches."
    assert "Give a date" in typed(f"{verb} --since soon")


def test_status_says_when_the_copy_is_behind_or_the_store_is_of_no_use(dkg, node, account, typed):
    node.inject("/api/query", 500, times=1)
    dkg.sync()
    dkg.is_offline = True
    assert "warning  The node's copy may be behind." in typed("status")
    shutil.rmtree(account / "store")
    write(account / "store", "in the way")
    assert f"problem  Nothing can be stored, since {account}/store" in typed("status")


@pytest.mark.parametrize("secret", ["correct-horse-battery-staple", "ghp_" + "aB3" * 12], ids=["known", "patterned"])
def test_a_secret_from_an_earlier_release_is_not_copied_and_goes_with_its_fact(dkg, node, account, listed, secret):
    dkg.configure(bridge_token="correct-horse-battery-staple")
    store_quads(node, [upstream_fact("memory", f"Ride {secret} to work")])
    (fact,) = listed()
    assert (fact["text"], holds(account, secret)) == ("Ride [masked] to work", False)
    dkg.typed(f"forget {fact['id']} --yes")
    assert (listed(), secret in node.held()) == ([], False)
