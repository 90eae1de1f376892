"""What a turn is, in recordings of the real programs and in the cases that a script cannot make them produce."""

import json
import random
import shutil
import time
import uuid

import pytest
from dkg_fleet.capture import lines, reader
from dkg_fleet.capture.gemini import GeminiReader

from tests.capture.support import FOLDERS
from tests.support.homes import read_json, write
from tests.support.tools import holds, stored_turns
from tests.support.transcripts import RECORDED, ROWS, load_hermes

LONG = "Something else, and long enough that it has no need of the request that came before it"

each_file_reader = pytest.mark.parametrize("agent", ROWS)


def notify(rows, call_id):
    return rows.prompt(f"<task-notification>\n<tool-use-id>{call_id}</tool-use-id>", promptSource="system")


def recorded(agent):
    return [tuple(turn) for turn in read_json(RECORDED / "turns.json")[agent]]


@pytest.mark.parametrize("agent", FOLDERS)
def test_the_recordings(past, home, agent):
    if agent == "hermes":
        load_hermes(home.path / ".hermes")
    else:
        shutil.copytree(RECORDED / agent, home.path / FOLDERS[agent].partition("/")[0], dirs_exist_ok=True)
    assert past.imported() == recorded(agent)
    assert past.said.count("\n") == len(FOLDERS) - 1, "no warning"
    assert [step.get("exit") for step in stored_turns(home)[0].steps] == [2, None, 0]


@each_file_reader
@pytest.mark.parametrize("seed", range(3))
def test_reading_a_file_as_it_grows_gives_the_same_as_reading_it_whole(past, home, agent, seed, monkeypatch):
    monkeypatch.setattr("dkg_fleet.capture.history.RETRY_SECONDS", 0 if seed else float("inf"))
    chance, files = random.Random(seed), []
    for source in (RECORDED / agent).rglob("*.jsonl"):
        began = min(json.loads(line).get("timestamp", "9") for line in source.read_text().splitlines())
        files.append((began, source.stat().st_size, source))
    # An outer session is whole before its nested one is seen, and an original before its fork.
    for _began, size, source in sorted(files):
        for length in [*sorted(chance.sample(range(size), 6)), size]:
            write(home.path / FOLDERS[agent] / source.relative_to(RECORDED / agent), source.read_bytes()[:length])
            found = past.imported()
    assert found == recorded(agent)
    assert [step.get("exit") for step in stored_turns(home)[0].steps] == [2, None, 0]


@each_file_reader
def test_an_interrupted_request_is_taken_up_by_a_short_prompt_alone(past, agent):
    rows = past.session(agent)
    rows.prompt("Called off").turn(LONG)
    rows.prompt("Worked on").run("make").turn(f"{LONG}!")
    rows.prompt("Migrate the ledger").run("make")
    assert past.imported()[-1] == ("Migrate the ledger", "")
    rows.turn("go on", "Migrated.")
    turns = [(LONG, "Done."), ("Worked on", ""), (f"{LONG}!", "Done."), ("Migrate the ledger\n\ngo on", "Migrated.")]
    assert past.imported() == turns
    assert [turn.details["state"] for turn in stored_turns(past.home)] == ["stored", "failed", "stored", "stored"]


def test_a_background_result_goes_to_the_turn_that_asked_for_it(past):
    rows = past.session("claude")
    first = rows.prompt("Count them").call("Agent", {}, isAsync=True).call_id
    second = rows.call("Agent", {}, isAsync=True).call_id
    server = (
        rows.answer("I will report back")
        .stop()
        .prompt("Start it")
        .call("Bash", {"command": "serve"}, backgroundTaskId="1")
        .call_id
    )
    rows.answer("It runs.").stop()
    past.imported()
    notify(rows, first).run("wc").answer("One is back").stop().turn("Meanwhile")
    past.imported()
    notify(rows, second).answer("There are seven.").stop()
    notify(rows, server).answer("It has ended.").stop()
    notify(rows, "unknown").answer("To nobody").stop()
    assert past.imported() == [
        ("Count them", "There are seven."),
        ("Start it", "It runs.\n\nIt has ended."),
        ("Meanwhile", "Done."),
    ]
    assert stored_turns(past.home)[0].steps == [{"command": "wc", "exit": 0}]


def test_claude_codes_commands_are_prompts_only_if_the_model_answers_them(past):
    rows = past.session("claude").turn("First")
    rows.prompt("<command-name>/model</command-name>").user("<local-command-stdout>Set</local-command-stdout>")
    rows.turn(
        "<command-message>review</command-message><command-name>/review</command-name><command-args>it</command-args>"
    )
    rows.prompt("<command-name>/goal</command-name><command-args>all pass</command-args>").answer("Not yet")
    rows.user("Stop hook feedback: go on", isMeta=True).answer("All pass.").stop()
    rows.prompt("<bash-input>ls</bash-input>").prompt("On a timer", promptSource="system").answer("Tick").stop()
    assert past.imported() == [("First", "Done."), ("/review it", "Done."), ("/goal all pass", "All pass.")]


def test_a_run_of_codex_with_no_prompt_goes_on_with_the_turn_before(past):
    past.session("codex").turn("Reach the goal", "Half way").start().run("make").answer("Reached.").stop()
    assert past.imported() == [("Reach the goal", "Reached.")]


def test_earlier_versions_of_codex(past):
    rows = past.session("codex").event("user_message", message="Old").event("agent_message", message="Indeed")
    rows.event("user_message", message="Older").event("agent_message", message="Yes")
    assert past.imported() == [("Old", "Indeed"), ("Older", "Yes")]


def test_a_fork_brings_back_nothing_that_was_forgotten_and_all_of_an_original_that_is_gone(past):
    original = past.session("claude").turn("The salary").turn("The office")
    fork = past.session("claude")
    copied = original.path.read_text().replace(original.session_id, fork.session_id)
    past.imported()
    past.run("forget --matching salary --yes")
    fork.path.write_text(copied)
    fork.turn("In the fork")
    assert [prompt for prompt, _reply in past.imported()] == ["The office", "In the fork"]

    original.path.unlink()
    shutil.rmtree(past.home.store.parent)
    assert len(past.imported()) == 3


@each_file_reader
def test_damage_spoils_only_itself_and_is_named(past, agent, monkeypatch):
    for module in (lines, reader):
        monkeypatch.setattr(module, "LONGEST_LINE", 5000)
    rows = past.session(agent).turn("Before")
    rows.add("of a later version", payload=[1], message="text").turn("With an image " + "QUJD" * 5000)
    rows.prompt("Too long " * 2000).answer("To a prompt that is lost").stop()
    with rows.path.open("ab") as file:
        file.write(b"\xff[\n")
    rows.turn("After").path.write_bytes(b"\xef\xbb\xbf" + rows.path.read_bytes().replace(b"\n", b"\r\n") + b'{"type":')
    assert past.imported() == [("Before", "Done."), ("With an image", "Done."), ("After", "Done.")]
    assert ("damaged line" in past.said, "line of more than" in past.said, str(rows.path) in past.said) == (True,) * 3


@each_file_reader
def test_any_part_of_a_row_may_have_the_wrong_shape(past, home, agent):
    def spoiled(value):
        if chance.random() < 0.03:
            return chance.choice([None, 1, True, "\ud83d\0", [], [1], {}, {"type": []}])
        if isinstance(value, dict):
            return {key: spoiled(one) for key, one in value.items()}
        return list(map(spoiled, value)) if isinstance(value, list) else value

    chance = random.Random(1)
    for source in sorted((RECORDED / agent).rglob("*.jsonl")) * 15:
        rows = (json.dumps(spoiled(json.loads(line))) + "\n" for line in source.read_text().splitlines())
        write(past.session(agent).path, "".join(rows))
    assert set(past.imported()) & set(recorded(agent))


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_path_that_no_file_can_have_loses_no_turn(past, home, agent):
    folder = f"{home.path}/caf\ud83d\0"
    past.session(agent, folder).prompt("Rename it").change(f"{folder}/a.py").run("cd \ud83d").answer("Done.").stop()
    assert past.imported() == [("Rename it", "Done.")]


@each_file_reader
def test_a_format_that_is_not_known_is_named_with_its_version_at_each_import(past, agent):
    rows = past.session(agent)
    write(rows.path, '{"kind":"start","version":"9.1.0"}\n{"kind":"said","role":"assistant"}\n')
    write(rows.path.with_suffix(".jsonl.zst"), "")
    for _time in range(2):
        assert past.imported() == []
        assert "a format that is not known, of version 9.1.0" in past.said
    assert ("compressed file" in past.said) == (agent == "codex")


@pytest.mark.parametrize("agent", ["claude", "codex", "hermes"])
def test_what_was_recalled_is_not_stored_again(past, agent):
    block = "<recalled-memory>\nThe quagga\n</recalled-memory>\n"
    past.session(agent).turn(f"{block}Hello", f"{block}Hi")
    assert (past.imported(), holds(past.home.store.parent, "quagga")) == ([("Hello", "Hi")], False)


def test_hermes_stores_no_copy_that_a_compaction_or_a_branch_makes(past):
    def copy(into, *messages, **columns):
        moment = past.clock()
        for number, (role, text) in enumerate(messages):
            into.add(role, text, timestamp=moment + number * columns.get("gap", 1e-6))

    rows = past.session("hermes").turn("Again", "Same").turn("Undone")
    rows.execute("UPDATE messages SET active = 0 WHERE id > 2").add("user", "Long work")
    rows.execute("UPDATE messages SET active = 0, compacted = 1 WHERE active")
    copy(
        rows,
        ("user", "Again"),
        ("assistant", "Same"),
        ("user", "[CONTEXT COMPACTION] A summary"),
        ("user", "Long work"),
    )
    rows.add("assistant", "Finished", finish_reason="stop").turn("Again", "Same").add("user", "More work")
    rows.execute("UPDATE sessions SET end_reason = 'compression'")
    child = past.session("hermes", parent_session_id=rows.session_id)
    copy(child, ("assistant", "[CONTEXT SUMMARY]: Another"), ("user", "More work"))
    child.add("assistant", "Also finished", finish_reason="stop")
    branch = past.session("hermes", parent_session_id=child.session_id, model_config='{"_branched_from": "x"}')
    copy(branch, ("user", "More work"), ("assistant", "Also finished"), gap=0.01)
    branch.turn("In the branch")
    past.session("hermes", model_config='{"_delegate_from": "x"}').turn("A sub-agent's task")
    assert past.imported() == [
        ("Again", "Same"),
        ("Long work", "Finished"),
        ("Again", "Same"),
        ("More work", "Also finished"),
        ("In the branch", "Done."),
    ]


def test_hermes_goes_on_after_an_interrupt_a_goal_and_a_delegation(past):
    rows = past.session("hermes").turn("Migrate it", "Operation interrupted.").turn("go on", "Migrated")
    rows.turn("Reach it", "Half").turn("[Continuing toward your standing goal]", "Reached")
    rows.add("user", "Count").call("delegate_task", {}, {"delegation_id": "deleg_1"}).add("assistant", "Soon")
    rows.turn('\0json:[{"type": "text", "text": "See"}, {"type": "image_url"}]').turn(
        "[ASYNC DELEGATION COMPLETE deleg_1]", "Seven"
    )
    rows.turn('[IMPORTANT: The user has invoked the "review" skill.]\nIts whole text')
    assert past.imported() == [
        ("Migrate it\n\ngo on", "Migrated"),
        ("Reach it", "Reached"),
        ("Count", "Seven"),
        ("See", "Done."),
        ("/review", "Done."),
    ]


def test_a_database_of_hermes_that_is_not_known_is_named_with_its_version(past):
    past.session("hermes").turn("Hello").execute("ALTER TABLE messages RENAME content TO body")
    assert (past.imported(), "with version 22 of its database" in past.said) == ([], True)


def test_prime_agent_goes_on_after_an_interrupt_a_report_and_a_nudge_but_not_for_a_timer(past, home):
    def said(role, text, reason="stop"):
        return {"type": "message", "message": {"role": role, "content": text, "stopReason": reason, "timestamp": 1}}

    def add(*entries):
        with path.open("a") as file:
            for entry in entries:
                print(json.dumps({"timestamp": time.strftime("%FT%TZ", time.gmtime(past.clock())), **entry}), file=file)

    path = write(home.agent_dir / "sessions/a.jsonl", "")
    add({"type": "session", "id": str(uuid.uuid4()), "cwd": str(home.path)})
    add(
        said("user", "Migrate it"),
        said("assistant", "", "aborted"),
        said("user", "go on"),
        said("assistant", "Migrated"),
    )
    add({"type": "custom_message", "customType": "heartbeat"}, said("assistant", "Tick"))
    add(said("user", "Reach it"), said("assistant", "Half"), {"type": "custom_message", "customType": "goal"})
    add(said("assistant", "Reached"), said("user", "Count"), said("assistant", "I will report back"))
    past.imported()
    report = {"type": "custom_message", "customType": "agent_message", "details": {"fromRelationship": "child"}}
    add(report, said("assistant", "Seven"))
    assert past.imported() == [("Migrate it\n\ngo on", "Migrated"), ("Reach it", "Reached"), ("Count", "Seven")]


@pytest.mark.parametrize("is_in_a_command", [False, True])
def test_a_request_that_was_cancelled_in_gemini_is_over(tmp_path, is_in_a_command):
    call = {"id": "c", "type": "gemini", "toolCalls": [{"id": "1", "name": "run_shell_command", "status": "executing"}]}
    rows = [{"sessionId": "s"}, {"id": "u", "type": "user", "content": "Migrate"}, call]
    rows.append({"type": "info", "content": "Request cancelled."})
    rows += [{**call, "toolCalls": [{**call["toolCalls"][0], "status": "cancelled"}]}] * is_in_a_command
    write(tmp_path / ".project_root", str(tmp_path))
    with write(tmp_path / "chats/a.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows)).open("rb") as stream:
        list((gemini := GeminiReader(stream, {})).turns(()))
    assert (gemini.draft.is_over, gemini.draft.failure) == (True, "aborted")
