"""A session starts where its project was left, through the installed hooks."""

import json
import os
import shutil
import time

import pytest
from dkg_fleet.recall.open_points import open_in
from dkg_fleet.recall.resuming import resuming

from tests.coding_agents.recalling import ERROR, ROUTINE, fail, mend, start
from tests.coding_agents.support import Host, settle
from tests.support.command import dkg_fleet
from tests.support.homes import write
from tests.support.modules import run_module
from tests.support.repositories import git, repository, worktree
from tests.support.tools import holds, items_in, stored_turns

REQUEST, OPEN = "Move the orders to the new schema", "Still to do: the reader, the backfill job."


def leave_off(host, shop):
    host.prompt(REQUEST)
    host.rows.change(shop / "orders/writer.py")
    host.stop(f"The writer is done. {OPEN}")
    return host


def test_a_session_starts_where_the_project_was_left_and_another_project_has_no_past(session, home, shop):
    leave_off(session("codex"), shop)
    block = start(session())
    (item,) = items_in(block)
    assert item | {"id": "", "branch": ""} == {
        "id": "",
        "date": stored_turns(home)[0].day,
        "by": "codex",
        "branch": "",
        "last_request": REQUEST,
        "ended": "The writer is done.",
        "open": [OPEN],
        "files": ["orders/writer.py"],
    }
    assert session().prompt("continue where I left off") == block
    assert start(session(cwd=repository(home.path / "other"))) == ""
    (off := session()).configure(session_digest=False)
    assert start(off) == ""


def test_a_session_in_a_subfolder_names_its_files_from_the_repositorys_root(session, shop):
    (shop / "web").mkdir()
    (host := session(cwd=shop / "web")).prompt(REQUEST)
    host.rows.change(shop / "web/config.ts").change(shop / "api/config.py").change("/etc/hosts")
    host.stop()
    assert items_in(start(session()))[0]["files"] == ["web/config.ts", "api/config.py", "/etc/hosts"]


def test_a_digest_of_a_long_past_stays_short(session, home):
    for number in range(4):
        session().turn(f"Task {number} is this: {ROUTINE}", f"{ROUTINE} Next steps: part {number}.")
    block = start(session())
    assert len(block) <= 2000
    assert items_in(block)[0]["open"] == ["Next steps: part 3."]


def test_a_commit_and_thanks_leave_the_task_and_what_is_open(session, shop):
    host = leave_off(session(), shop)
    host.turn("looks good, commit and push", "Pushed as a1b2c3d.")
    other = session("codex")
    (item,) = items_in(start(other))
    assert (item["last_request"], item["ended"], item["open"]) == (
        REQUEST,
        "The writer is done. Pushed as a1b2c3d.",
        [OPEN],
    )
    host.turn("thanks, that's all for today", "You're welcome!")
    assert (items_in(start(session())), start(other, "resume")) == ([item], "")


@pytest.mark.parametrize(
    ("prompt", "commands", "is_the_request"),
    [
        ("great, that's all for today", (), False),
        ("nice work, see you tomorrow", (), False),
        ("let\u2019s stop here for today", (), False),
        ("danke, bis morgen", (), False),
        (
            "\u041d\u0430 \u0441\u0435\u0433\u043e\u0434\u043d\u044f \u0432\u0441\u0451",
            (),
            False,
        ),
        ("\u597d\u7684\uff0c\u8c22\u8c22", (), False),
        ("commit this with a sensible message", ("git commit -am Orders",), False),
        ("Why does the push hook reject us?", ("git push",), True),
        ("commit and deploy to staging", ("git commit -am Orders && ./deploy staging",), True),
        ("close PR 412", ("gh pr close 412",), True),
        ("Good job, now explain the backfill", (), True),
        ("Disable the nightly backup for now", ("crontab -r",), True),
        ("Thanks. We will keep invoices in Postgres for now", (), True),
    ],
)
def test_a_goodbye_is_not_the_last_request(session, shop, prompt, commands, is_the_request):
    (host := leave_off(session(), shop)).prompt(prompt)
    for command in commands:
        host.rows.run(command)
    host.stop("Very well.")
    assert items_in(start(session()))[0]["last_request"] == (prompt if is_the_request else REQUEST)


@pytest.mark.parametrize(
    ("prompt", "command", "left"),
    [
        ("run all the tests", "pytest", ["- Test the commit hook", "- Commit", "- Push"]),
        ("commit, but don't push", "git commit -am Orders", ["- Test the commit hook", "- 3 tests fail", "- Push"]),
        ("Mock the clock in the expiry check", "./mock", None),
        ("go ahead", "./all", None),
    ],
)
def test_a_chore_leaves_open_what_it_was_not_for(session, prompt, command, left):
    (host := session()).turn(REQUEST, "Next steps:\n- Test the commit hook\n- 3 tests fail\n- Commit\n- Push")
    host.prompt(prompt)
    host.rows.run(command)
    host.stop("Very well.")
    assert items_in(start(session()))[0].get("open") == left


@pytest.mark.parametrize("ending", ["Please fix it.", "Make sure the tests pass."])
def test_a_long_request_keeps_its_start_before_a_stock_ending(session, ending):
    session().turn(f"The checkout page is blank. {'It has been so for weeks. ' * 30}{ending}")
    assert items_in(start(session()))[0]["last_request"].startswith("The checkout page is blank.")


def test_a_tight_digest_has_what_was_asked_after_the_background_and_what_came_of_it(session, shop):
    for number in range(2):
        session().turn(f"Task {number} is this: {ROUTINE}", ROUTINE)
    request, lead = "Please make the order export stream.", "I reworked the order export, and it streams its rows."
    details = "".join(f"- `part{number}.py` now yields chunks of {number}00 rows.\n" for number in range(30))
    session().turn(f"{'Finance has complained for weeks. ' * 12}{request}", f"{lead}\n\n{details}")
    item = items_in(start(session()))[0]
    assert item["last_request"].endswith(f"for weeks. [...] {request}")
    assert item["ended"].startswith(lead)


def test_what_a_later_turn_has_done_is_not_open(session, shop):
    host = leave_off(session(), shop)
    host.turn("what does status 418 mean?", "It is a teapot.")
    assert items_in(start(session()))[0]["open"] == [OPEN]
    host.prompt("do both")
    host.rows.change(shop / "orders/reader.py")
    host.stop("Both are done.")
    assert "open" not in items_in(start(session()))[0]


def test_the_last_request_is_what_the_developer_typed(session):
    frames = "".join(f'  File "/app/m{number}.py", line 3, in run\n' for number in range(20))
    session().turn(f"Hi.\n{frames}\nDefault to euros {'and mind the reports, ' * 30}today.")
    assert items_in(start(session()))[0]["last_request"].startswith("Hi. Default to euros and mind")


def test_questions_and_other_branches_do_not_push_out_the_last_work(session, home, shop):
    git(hotfix := worktree(shop, home.path / "hotfix"), "checkout", "-b", "orders")
    leave_off(session(cwd=hotfix), hotfix)
    for prompt in ("Which command lists tags?", "Which model are you?", "What is a teapot?", "hi"):
        session().turn(prompt)
    requests = [item["last_request"] for item in items_in(start(session()))]
    assert requests == ["What is a teapot?", "Which model are you?", REQUEST]
    for number in range(3):
        (host := session()).prompt(f"Mend typo {number}")
        host.rows.change(shop / "README.md")
        host.stop()
    assert (OPEN in start(session()), OPEN in start(session(cwd=hotfix))) == (False, True)


def test_a_second_digest_does_not_bring_what_the_first_had_no_room_for(session, home, shop):
    for number in range(3):
        session().turn(f"Task {number} is this: {ROUTINE}", " ".join(f"Part {one} now has a cap." for one in range(99)))
        dkg_fleet(home, "add", f"Service {number} is {'never deployed by hand, ' * 7}ever", cwd=shop)
    host = session()
    assert sum("fact" in item for item in items_in(start(host))) == 2
    settle(home)
    assert start(host, "resume") == ""


def test_a_fork_has_its_parents_digest_and_a_fix_is_none(session, shop):
    mend(session())
    assert start(host := session(), "fork") == ""
    assert fail(host, ERROR.format(1))
    assert "Run the tests" in start(host, "resume")


def test_a_fork_has_its_parents_context_until_it_is_compacted(session, home, shop):
    def fork():
        settle(home)
        seconds = int(time.time() - stored_turns(home)[-1].details["ended"])
        (host := session()).event("SessionStart", source="fork", seconds_since_last_response=seconds)
        return host

    question = "Which schema do the orders move to, and what is the staging database called?"
    parent, other = session(), session()
    dkg_fleet(home, "add", "The staging database is called heron.")
    assert "heron" in parent.turn("What is the staging database called?")
    leave_off(parent, shop)
    host = fork()
    assert host.prompt(question) == ""
    assert dkg_fleet(home, "recalled").stdout.count("heron") == 1
    start(host, "compact")
    assert "heron" in host.prompt(question)

    # Two turns end at once, so either session could be the parent.
    for step in (lambda one: one.prompt("Tidy up"), lambda one: one.rows.answer("Done.").stop()):
        step(other)
        step(parent)
    for one in (other, parent):
        one.event("Stop", last_assistant_message="Done.")
    assert "heron" in fork().prompt(question)


def test_continue_in_the_middle_of_a_session_is_about_its_own_work(session, shop):
    (host := session()).turn("Add a dark theme", "Shall I go on with the colours?")
    leave_off(session("codex"), shop)
    assert (host.turn("yes, continue"), OPEN in session().prompt("yes, continue")) == ("", True)
    assert OPEN in host.prompt("now continue what Codex was doing")


def test_gemini_gets_the_digest_with_the_first_prompt_after_it_is_cleared(session, home, shop):
    """It ignores what a hook answers to that start."""

    def send(name, **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(shop), "transcript_path": "/none", **fields}
        answer = dkg_fleet(home, "hook", "gemini", piped=json.dumps(event)).stdout
        settle(home)
        return answer

    leave_off(session(), shop)
    (home.path / ".gemini").mkdir()
    run_module("dkg_adapter", home, agents=["gemini"], config={"use_node": False}).succeeded()
    answers = [send("SessionStart", source="clear"), *(send("BeforeAgent", prompt=one) for one in ("Hello", "Hi"))]
    assert [OPEN in answer for answer in answers] == [False, True, False]


REWINDS = {
    "gemini": ("BeforeAgent", {"$rewindTo": "a"}),
    "copilot": ("userPromptSubmitted", {"type": "session.info", "data": {"infoType": "rewind"}}),
}


@pytest.mark.parametrize("name", REWINDS)
def test_a_rewind_that_drops_the_digest_brings_it_back_once(session, home, shop, name):
    def has_digest():
        fields = {"session_id": "s", "sessionId": "s", "cwd": str(shop), "transcript_path": str(transcript)}
        answer = dkg_fleet(home, "hook", name, event, piped=json.dumps({**fields, "prompt": "Hello"})).stdout
        settle(home)
        return OPEN in answer

    leave_off(session(), shop)
    event, rewind = REWINDS[name]
    transcript = write(home.path / f".{name}/session-state/s/events.jsonl", "{}\n")
    run_module("dkg_adapter", home, agents=[name], config={"use_node": False}).succeeded()
    assert not has_digest()
    write(transcript, f"{{}}\n{json.dumps(rewind, separators=',:')}\n")
    assert [has_digest(), has_digest()] == [True, False]


def test_continuing_with_a_subject_brings_that_subject(session):
    session().turn("Add parsing to the invoice upload", "The invoice upload takes 5 MB at most.")
    for number in range(3):
        session().turn(f"Mend typo {number}")
    assert "5 MB" in session().prompt("continue where I left off with the invoice upload")


CUTS = {
    "limit": ("claude", lambda rows: rows.add("assistant", isApiErrorMessage=True), "ended in an error"),
    "escape": ("claude", lambda rows: rows.user("[Request interrupted by user]"), "was interrupted"),
    "codex": ("codex", lambda rows: rows.event("turn_aborted"), "was interrupted"),
    "closed terminal": ("claude", lambda rows: os.utime(rows.path, (0, time.time() - 3600)), "was interrupted"),
}


@pytest.mark.parametrize(("name", "cut", "told"), CUTS.values(), ids=CUTS)
def test_a_turn_that_was_cut_off_is_where_the_project_was_left(session, home, shop, name, cut, told):
    host = leave_off(session(name), shop)
    host.prompt("Switch the reader to the new table")
    host.rows.change(shop / "orders/reader.py")
    settle(home)
    assert items_in(start(session()))[0]["last_request"] == REQUEST
    cut(host.rows)
    (item,) = items_in(start(session("codex")))
    assert (item["last_request"], item["files"][0]) == ("Switch the reader to the new table", "orders/reader.py")
    assert item["open"] == [f"The last request {told}.", OPEN]

    host.turn("go on", "The reader is switched.")
    assert [turn.reply for turn in stored_turns(home)][1:] == ["The reader is switched."]


@pytest.mark.parametrize("verb", ["pause", "erase --all --yes", "forget --matching quagga --yes", "exclude shop"])
def test_a_turn_that_was_cut_off_obeys_the_developer(session, home, shop, verb):
    host = session(cwd=(hotfix := worktree(shop, home.path / "hotfix")))
    host.prompt("Feed the quagga")
    host.rows.change(hotfix / "a.py").user("[Request interrupted by user]")
    settle(home)
    assert dkg_fleet(home, *verb.split()).returncode == 0
    if "exclude" in verb:
        shutil.rmtree(hotfix)
    assert "quagga" not in start(session())
    settle(home)
    assert not holds(home.store.parent, "quagga")


def test_a_start_before_the_transcript_is_written_loses_no_turn(session, home, shop):
    """Copilot CLI runs a session's start beside its first prompt, and writes the file after both."""
    (host := session()).prompt(REQUEST)
    settle(home)
    unwritten = host.transcript.rename(home.path / "unwritten")
    start(session())
    unwritten.rename(host.transcript)
    host.rows.change(shop / "a.py").user("[Request interrupted by user]")
    assert REQUEST in start(session())


def test_a_turn_that_another_agent_began_is_not_taken_up(session, home, shop):
    (host := Host(home, "claude", shop, CODEX_THREAD_ID="another")).prompt("Feed the quagga")
    host.rows.change(shop / "a.py").user("[Request interrupted by user]")
    settle(home)
    assert start(session()) == ""


def test_a_turn_that_goes_on_after_a_long_silence_is_taken_up_again(session, home, shop):
    (host := session()).prompt(REQUEST)
    settle(home)
    os.utime(host.rows.change(shop / "one.py").path, (0, time.time() - 3600))
    assert items_in(start(session()))[0]["files"] == ["one.py"]
    host.rows.change(shop / "two.py").user("[Request interrupted by user]")
    assert items_in(start(session()))[0]["files"] == ["one.py", "two.py"]


@pytest.mark.parametrize(
    ("answer", "points"),
    [
        (
            "## Next steps\n\n1. The reader. It needs a flag.\n2. The job\n\nBye.",
            ["1. The reader. It needs a flag.", "2. The job"],
        ),
        ("Next steps:\n1. Migrate:\n```sh\nmake db\n```\n2. The job", ["1. Migrate: `make db`", "2. The job"]),
        ("## Remaining work\nThe job is unwritten.\n## Tests\nThey pass.", ["The job is unwritten."]),
        ("**Not done**\n- The job\n\n**Done**\n- The writer", ["- The job"]),
        ("- [x] Writer\n- [ ] Reader\n- [x] Tables", ["- [ ] Reader"]),
        ("| Writer | Done |\n| Reader | Pending |", ["| Reader | Pending |"]),
        ("It is done. I didn't get to the job.", ["I didn't get to the job."]),
        ("The API remains unchanged.\n## Remaining work\n### Backend\n- Reader\n## Tests\n- Unit", ["- Reader"]),
        (
            "Here\u2019s what\u2019s left:\n- No port is left open",
            ["Here\u2019s what\u2019s left:", "- No port is left open"],
        ),
        ("**Next steps:** none, it is ready. Next, I changed the writer. I haven't touched the API.", []),
        ("Noch offen:\n- Reader", ["- Reader"]),
        *((f"{one}\n- Reader", ["- Reader"]) for one in ("TODO list:", "**What's next:**", "Not implemented:")),
        ("## TODO\n- \u2705 Writer\n- ~~Tables~~\n- Reader", ["- Reader"]),
        ("**Do not deploy yet**: migrate first.", ["**Do not deploy yet**: migrate first."]),
        ("Only the reader remains. The job is left to do.", ["Only the reader remains.", "The job is left to do."]),
        *((one, [one]) for one in ("The test fails because the database was down.", "One failing test remains.")),
        ("The test fails because the coupon came after tax. It comes first now.", []),
        ("Do not release the lock before the write ends.", []),
        ("Orders that are not yet paid keep their total. It is aligned left to match.", []),
        ("The test fails because of rounding. I have not fixed it.", ["The test fails because of rounding."]),
        *((one, [one]) for one in ("\u2705 Login, but logout is not yet implemented", "What's left for me: logout.")),
        ("## Next steps\nNone.", []),
        ("Nothing is left to do.", []),
        ("The API returns the remaining quota. I added a button to the todo list.", []),
        ("I removed the 3 remaining TODO comments. It broke when the user has not been saved.", []),
    ],
)
def test_the_open_points_of_an_answer(answer, points):
    assert [" ".join(point) for point in open_in(answer)] == points


@pytest.mark.parametrize(
    ("prompt", "is_resuming"),
    [
        *((one, True) for one in ("Continue please", "continue from yesterday", "what's left to do?", "catch me up")),
        *((one, True) for one in ("resume the previous session", "what did we do last time?", "\u7ee7\u7eed")),
        *((one, True) for one in ("continue working", "continue the previous task", "what did we do last?")),
        ("finish what codex started", True),
        ("I hit the limit in Claude Code, please continue where it left off", True),
        *((one, False) for one in ("Update my resume", "Make the loop continue", "Find where the parser should stop")),
        *((one, False) for one in ("Tell me what it was doing", "What was I doing wrong?")),
    ],
)
def test_the_prompts_that_ask_for_the_digest(prompt, is_resuming):
    assert bool(resuming(prompt)) == is_resuming
