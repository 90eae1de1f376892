"""What the models are given, through the installed hooks and the command."""

import json
import random
import re

import pytest
from dkg_fleet.recall.worth import Worth

from tests.coding_agents.recalling import ROUTINE, start
from tests.coding_agents.support import settle
from tests.support.command import dkg_fleet
from tests.support.homes import write
from tests.support.modules import run_module
from tests.support.tools import items_in, stored_turns


def test_a_long_answer_is_shown_by_its_end(session):
    fix = "The fix was to set `pool_pre_ping=True` on the engine."
    session().turn("The invoice worker loses its database connection overnight", f"{ROUTINE}{fix}")
    block = session().prompt("how did we fix the invoice worker's connection?")
    assert (fix in block, len(block) < 3000) == (True, True)


def test_a_decision_comes_whole_and_its_later_change_first(session):
    first = session()
    first.turn("Add retries to the webhook sender", "The webhook sender has 3 retries now.")
    first.turn("no, we measured it", "How many attempts then?")
    first.turn("7", "It makes 7 attempts, with jitter.")
    first.turn("Unrelated: update the README's section on pipenv", "It describes uv now.")
    session("codex").turn("SRE wants fewer retries in the webhook sender", "It makes 5 attempts now.")
    later, earlier = items_in(session().prompt("how often does the webhook sender retry?"))
    assert (later["by"], later["talk"][-1]["agent"], later["note"][:5]) == (
        "codex",
        "It makes 5 attempts now.",
        "Later",
    )
    assert earlier["talk"][-1] == {"user": "7", "agent": "It makes 7 attempts, with jitter."}


def test_a_later_change_comes_with_its_reply_in_other_words(session):
    session().turn("How long does the webhook sender retry?", "The webhook sender retries for 36 hours, with backoff.")
    later = session()
    later.turn("Partners lose events after the backoff", "The sender gives up after 36 hours. What should it be?")
    later.turn(
        "Make it four days, to cover a bank holiday. Email the account owner about a disabled endpoint.",
        "That is 96 hours. The owner of the account gets an email, with the endpoint and its last response.",
    )
    block = session().prompt("when does the webhook sender stop its retries?")
    assert "96 hours" in block
    assert [len(one["talk"]) for one in items_in(block)] == [2, 1]  # one item, though it was split


def test_a_change_in_passing_is_known_by_its_wording_and_its_unit(session):
    first = session()
    first.turn("Lessons look blocky on big screens", "I'd encode the top rendition of the ladder at 5800 kbps.")
    first.turn("Do it, but keep 720p for phones", "The ladder now has 1080p at 5800 kbps, 720p and 360p.")
    session().turn(
        "Finance wants the bandwidth bill down before the quarterly board meeting. The CDN invoice doubled, egress "
        "alone is 60% of it, and marketing plans another campaign. Cut it to 4400 kbps, and purge stale thumbnails "
        "and orphaned subtitles from the bucket",
        "I lowered it to 4400 kbps instead. Existing videos are unchanged. The stale thumbnails and orphaned "
        "subtitles are gone, and a lifecycle policy sweeps the bucket weekly.",
    )
    assert "4400 kbps" in session().prompt("Why do lessons look blocky on big screens?")


def test_a_chore_after_a_decision_is_not_called_its_later_change(session):
    first = session()
    first.turn("Guests lose their room while they pay", "I'd hold the room for 15 minutes from the start of checkout.")
    first.turn("Do it, and never refresh the hold", "Checkout now holds the room for 15 minutes, with no refresh.")
    first.turn("The footer has last year's copyright", "It takes the year from the clock now.")
    block = session().prompt("How long does checkout hold a room?")
    assert ("15 minutes" in str(items_in(block)[0]), "Later" in block) == (True, False)


def test_a_rule_that_the_developer_gave_and_the_agent_only_confirmed_is_in_a_full_block(session):
    first = session()
    looked = " ".join(f"Row {n} of the supplier upload keeps its `charset_{n}` in every run." for n in range(60))
    first.turn("The supplier upload fails with a decoding error", f"{looked} What should happen to a bad upload?")
    first.turn("Quarantine the whole upload and tell them the byte offset.", "Done.")
    assert "Quarantine the whole upload" in session().prompt("a supplier upload has a decoding error again")


def test_a_decision_that_was_changed_twice_comes_with_its_last_change(session):
    first = session()
    first.turn("Add retries to the webhook sender", "The webhook sender makes 7 attempts, with backoff and jitter.")
    session().turn("The webhook sender retries too much", "It makes 5 attempts now, with backoff and jitter.")
    session().turn("Make the logo blue", "The logo is blue now.")
    session().turn("Partners lose deliveries in long outages", "The sender makes 9 attempts now, with that backoff.")
    items = items_in(session().prompt("how often does the webhook sender retry?"))
    assert [re.search(r"(\d) attempts", str(one))[1] for one in items] == ["9", "5", "7"]


def test_a_runner_up_whose_change_is_not_given_names_it(session, home):
    session().turn("Add a size limit to avatar uploads", "Avatar uploads have a size limit of 2 MB, in every browser.")
    session().turn("Add a size limit to invoice scans", "Invoice scans have a size limit of 8 MB, checked by clamd.")
    (later := session()).turn("Raise what clamd takes of invoice scans", "Invoice scans now take 20 MB instead.")
    later.turn("ok", "Done.")
    for number in range(12):
        session().turn(f"Mend typo {number}")
    host, (change,) = session(), (turn for turn in stored_turns(home) if "20 MB" in turn.reply)
    items = items_in(host.prompt("What is the size limit of avatar uploads in the browser?"))
    marks = {re.search(r"\d+ MB", str(one))[0]: one.get("maybe_changed_by") for one in items}
    assert marks == {"2 MB": None, "8 MB": change.id}
    settle(home)
    first = items_in(host.prompt("What does clamd take?"))[0]
    assert ("20 MB" in str(first), "left out" in first.get("note", "")) == (True, False)  # only its id was given


def test_a_yes_is_not_shown_without_the_answer_that_it_was_said_to(session):
    host = session()
    host.turn("How long should the ledger keep invoices?", "I'd keep ledger invoices for 90 days.")
    host.turn("hm", "Let me see what you have. " * 60 + "Want me to run the tests?")
    host.turn("yes", "Done.")
    (item,) = items_in(session().prompt("How long does the ledger keep invoices?"))
    assert "90 days" in item["talk"][0]["agent"]
    assert item["talk"][1:] == [{"user": "hm"}]


def recalled_of(session, prompt, *turns):
    host = session()
    for turn in turns:
        host.turn(*turn)
    return [text for item in items_in(session().prompt(prompt)) for turn in item["talk"] for text in turn.values()]


def test_a_proposal_is_not_shown_without_its_refusal(session):
    policy = "".join(f"\n{day}. Dunning reminder {day} goes out {day} weeks after the due date." for day in range(1, 6))
    refusal = "I talked to my boss and he was not happy, so we're not doing that, because some people might leave."
    turns = ("Draft a dunning policy", f"{ROUTINE}I suggest this dunning policy:{policy}"), (refusal, "Understood.")
    assert refusal in recalled_of(session, "What is our dunning policy?", *turns)


@pytest.mark.parametrize(("word", "refuses"), [("scrap", True), ("scraper", False), ("undocumented", False)])
def test_a_refusal_is_a_whole_word(word, refuses):
    said = [(f"Some people might say {one}, though.", True) for one in (word, "hello")]
    (chance, usual), _answered = Worth((), {}, 9, is_change=False).of_turn(said, [], "A proposal.", "")
    assert (chance > usual) == refuses


def test_a_value_that_is_back_in_force_is_the_last_one_shown(session):
    steps = ("Set up the thumbnail renderer", 2), ("more", 8), ("ok, try 16", 16), ("undo", 8)
    turns = ((prompt, f"The thumbnail renderer now uses {count} workers.") for prompt, count in steps)
    assert "uses 8 workers" in recalled_of(session, "How many workers has the thumbnail renderer?", *turns)[-1]


def test_a_revert_belongs_to_what_it_reverts(session):
    turns = [
        ("Tune the batch size of the manifest uploader.", "The manifest uploader now sends batches of 500."),
        ("try bigger", "The batch size is now 2000."),
        ("Revert that commit, CI is red and the sandbox rejects the payload", "Reverted. The pipeline is green again."),
    ]
    assert turns[-1][0] in recalled_of(session, "What is the batch size of the manifest uploader?", *turns)


def test_a_small_table_is_shown_whole(session):
    table = "| Plan | Quota |\n|---|---|\n| Free | 2 GB |\n| Pro | 75 GB |"
    turns = ("Add storage quotas", f"Every plan gets 10 GB. {ROUTINE}"), ("they should differ", f"{ROUTINE}\n{table}")
    shown = recalled_of(session, "What is the storage quota of each plan?", *turns)
    assert "| Plan | Quota | | Free | 2 GB | | Pro | 75 GB |" in shown[-1]


def test_a_chore_gets_no_exchange_but_a_question_about_it_does(session):
    assert recalled_of(session, "run the tests", ("Run the tests", "The tests run with `make check`.")) == []
    assert "make check" in session().prompt("How do I run the tests?")


def code_block(name):
    lines = (f"-{name}_{step}_total = fetch_{name}(batch_{step}, limit={step}00)" for step in "abcdefgh")
    return "```diff\n" + "\n".join(lines) + "\n```"


def log(name):
    chance = random.Random(name)
    starts = (f"2026-03-{len(name):02}T10:{chance.randrange(10, 60)}:{chance.randrange(10, 60)}Z" for _line in range(8))
    return "\n".join(f"{one} WARN {name}.pool request_id={chance.getrandbits(32):x} waited_ms=900" for one in starts)


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_code_and_logs_do_not_take_the_room_of_what_was_settled(session, line_break):
    first = session()
    for prompt, reply in (
        (
            f"Guests lose their room while they pay\n\n{log('checkout')}",
            "I'd hold the room from the start of checkout.",
        ),
        ("yes", "The hold lasts a quarter of an hour."),
        ("continue", "A reload of the page does not extend it."),
        ("go on", "Staff bookings take no hold at all."),
    ):
        blocks = (code_block(f"{name}_{prompt[:2]}") for name in ("ledger", "tariff", "voucher"))
        first.turn(prompt.replace("\n", line_break), "\n\n".join([reply, *blocks]).replace("\n", line_break))
    block = session().prompt("How long does checkout hold a guest's room?")
    assert [piece in block for piece in ("quarter of an hour", "reload", "Staff")] == [True] * 3
    assert "request_id" not in block


def test_what_a_prompt_pastes_or_always_asks_for_is_not_its_subject(session, home):
    first = session()
    first.turn(f"The ledger stalls at night\n\n{log('ledger')}", "The backup locked its table. It now uses a replica.")
    first.turn("Review the diff and commit it", "The diff is small, the style is as before, and the lint is clean.")
    first.turn("Add a regression test first", "I added one, with no new dependency, and committed the fix.")
    dkg_fleet(home, "add", "The mobile team's release branch has a small lint config").check_returncode()
    usual = "Keep the diff small, follow the style, add a regression test, run the lint, and let me review it first."

    assert session().prompt(f"Avatars come out rotated on iPhones\n\n{log('avatars')}\n\n{usual}") == ""
    assert "replica" in session().prompt(f"Is the backup stalling the ledger again?\n\n{log('avatars')}\n\n{usual}")


def test_one_pasted_line_counts_like_the_developers_own_words(session):
    error = "```\nLockTimeout: replica gave up on the ledger\n```"
    first = session()
    first.turn(f"What is this?\n{error}", "The nightly backup holds the table.")
    first.turn("Then move it", "It runs at noon now.")
    assert "nightly backup" in session().prompt(f"Seeing this on staging since the deploy:\n{error}")


def test_a_number_that_only_the_developer_said_is_kept(session):
    first = session()
    first.turn("Add retries to the webhook sender", f"{ROUTINE}The webhook sender has 3 retries now.")
    first.turn("no, we measured it", "How many attempts then?")
    first.turn("7", "Done.")
    (item,) = items_in(session().prompt("how often does the webhook sender retry?"))
    assert item["talk"][-1]["user"] == "7"


def test_of_a_long_convention_the_part_is_given_that_was_asked_about(session, home, tmp_path, monkeypatch):
    monkeypatch.setenv("ANSIBLE_HOME", str(tmp_path / "controller"))
    rules = [f"Service {number} must always keep {number + 2} replicas." for number in range(60)]
    wanted = "Changelog fragments belong in the towncrier folder."
    path = write(tmp_path / "handbook.md", " ".join([*rules[:30], wanted, *rules[30:]]))
    run_module("dkg_adapter", home, agents=["claude"], config={"use_node": False}, knowledge=[str(path)]).succeeded()
    block = session().prompt("Where do changelog fragments belong?")
    assert ("part_of_convention" in block, wanted in block) == (True, True)


def settle_two_subjects(host):
    host.turn("Send appointment reminders by text", "I'd send one reminder a day before each appointment.")
    host.turn("too late to refill the slot", "Agreed. The appointment reminder now goes out 48 hours ahead.")
    host.turn("and a second one?", "A second reminder now follows 3 hours before the appointment.")
    host.turn("Next thing: patients want to upload photos", "I'd accept JPEG uploads of 5 MB, and keep a thumbnail.")
    host.turn("phone photos are bigger than that", "Fair. Photo uploads are now capped at 15 MB.")
    host.turn("back on the reminders, nobody wants a text at night", "Reminders now wait from 21:00 to 07:00.")


def test_a_subject_that_was_taken_up_again_comes_whole_and_once(session):
    settle_two_subjects(session())
    host, prompt = session(), "A patient says that her appointment reminder came too early"
    block = host.turn(prompt)
    assert [piece in block for piece in ("48 hours", "3 hours", "21:00")] == [True] * 3
    assert host.prompt(prompt) == ""


def test_a_glimpse_of_an_exchange_keeps_no_later_prompt_from_getting_the_rest(session, home):
    rules = " ".join(f"Dunning step {step} now waits {step + 6} days for each overdue invoice." for step in range(60))
    session().turn("Chase overdue invoices", rules)
    session().turn("Send appointment reminders by text", "The appointment reminder now goes out 48 hours ahead.")
    host = session()
    host.turn("An appointment reminder text came hours early for a patient in dunning with an overdue invoice")
    (block,) = json.loads(dkg_fleet(home, "recalled", "--json", "--limit=1").stdout)["blocks"]
    (glimpse,) = (one["given"] for one in block["items"] if one["kind"] == "glimpse" and "Dunning" in str(one))
    rest = items_in(host.prompt("How long does each dunning step wait for an overdue invoice?"))[0]
    steps = [re.findall(r"step (\d+)", str(one)) for one in (glimpse, rest)]
    assert (rest["id"], bool(steps[1]), set(steps[0]) & set(steps[1])) == (glimpse["id"], True, set())


def test_a_very_long_exchange_is_shown_with_its_end(session):
    host = session()
    host.turn("The ledger export times out for big tenants", "The ledger export reads in batches of 100 rows now.")
    for size in range(200, 1300, 100):
        host.turn("still too slow", f"Right. I tried batches of {size} rows, which took {size // 10} s.")
    host.turn("no, stream it instead", "Done. The rows are now streamed through a cursor, with no batches.")
    assert "streamed through a cursor" in session().prompt("Why does the ledger export time out for big tenants?")


def test_facts_are_dated_the_newer_first_and_shown_once_until_a_compaction(session, home):
    for hour in ("nine", "ten"):
        dkg_fleet(home, "add", f"Standup is at {hour}")
    host = session()
    items = items_in(host.turn("when is standup?"))
    assert [(item["fact"], len(item["date"])) for item in items] == [
        ("Standup is at ten", 10),
        ("Standup is at nine", 10),
    ]
    assert host.turn("so standup is when?") == host.turn("standup again") == ""
    start(host, "compact")
    assert "Standup is at ten" in host.prompt("when is standup?")


def test_a_sessions_own_turn_is_recalled_once_it_has_been_compacted(session):
    host = session()
    host.configure(session_digest=False)
    host.turn("Set the batch size of the importer", "The batch size is 4096.")
    assert host.turn("what is the importer's batch size?") == ""
    start(host, "compact")
    assert "4096" in host.prompt("which batch size has the importer?")
