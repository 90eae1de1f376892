import json
import os
import subprocess

import pytest

from tests.modules.history.sessions import DAY, NEW_YEAR, Session, copy_fixtures, ids, info, spoil_unnoticed
from tests.support.homes import write
from tests.support.modules import run_module

EDITOR, RETRIED = "01a2ae34-b69b-7049-9969-109ae7994762", "01a2ae35-3002-730f-85d4-ca0abf7d1526"
PARENT, CHILD = "01a2ae35-6c5e-7483-a85e-eeae37083e38", "01a2ae35-81a2-7124-8e1a-c9b1148685f1"


def test_the_samples_of_a_real_agent(home, root):
    copy_fixtures(home)
    before = home.snapshot()
    result = info(home).succeeded()
    assert (result["changed"], result.warnings, home.snapshot()) == (False, "", before)
    child, parent, retried, editor = result["transcripts"]
    assert editor == {
        "id": EDITOR,
        "path": str(root / "01a2ae34-7545-7423-a77f-9033d27674a0.jsonl"),
        "cwd": "/home/dev/project",
        "started_at": "2026-12-25T17:16:59.931Z",
        "last_activity_at": "2026-12-25T17:17:29.633Z",
        "parent_id": None,
        "depth": 0,
        "turns": 4,
        "models": ["mock-1"],
        "files_changed": ["/home/dev/project/config.py"],
        "resume": f"cd /home/dev/project && prime-agent --resume {EDITOR}",
    }
    assert (retried["id"], retried["turns"]) == (RETRIED, 4)
    assert (parent["id"], parent["turns"], parent["last_activity_at"]) == (PARENT, 1, "2026-12-25T17:18:12.741Z")
    assert (child["id"], child["parent_id"], child["depth"], child["turns"]) == (CHILD, PARENT, 1, 1)
    assert child["resume"] == parent["resume"]
    assert ids(home, subagents="none") == [PARENT, RETRIED, EDITOR]


def test_the_root_is_the_option_then_the_variables_then_the_setting(home, root):
    for name in ("option", "first", "second", "setting"):
        Session(name).save(home.path / name / "sessions")
    Session("default").save(root)
    assert ids(home) == ["default"]
    write(home.settings, {"sessionDir": "~/setting/sessions"})
    assert ids(home) == ["setting"]
    environment = {"PRIME_AGENT_CODING_AGENT_SESSION_DIR": "~/second/sessions"}
    assert ids(home, environment=environment) == ["second"]
    environment["PRIME_AGENT_SESSION_DIR"] = str(home.path / "first/sessions")
    assert ids(home, environment=environment) == ["first"]
    assert ids(home, environment=environment, session_dir="~/option/sessions") == ["option"]


def test_archives_and_older_layouts_are_read_and_a_copy_counts_once(home, root):
    places = [root, root / "--work-app--", home.agent_dir / "sessions-archive", home.agent_dir, home.path / ".pi/agent"]
    for number, place in enumerate(places):
        Session(f"s{number}", day=-number).turn("Hello").save(place)
    Session("s0").save(home.path / ".pi/agent", "stale-copy")
    Session("nested").save(root / "notes")
    assert ids(home) == ["s0", "s1", "s2", "s3", "s4"]
    assert info(home)["transcripts"][0]["turns"] == 1
    assert "no folder" in run_module("prime_transcripts_info", home, session_dir="~/elsewhere").warnings
    (home.path / "elsewhere").mkdir()
    assert ids(home, session_dir="~/elsewhere") == ["s2"]
    assert ids(home, agent_dir="~/second-agent") == []


def test_children_are_filed_under_their_parent_and_a_fork_is_none(home):
    root, artifacts = home.path / "moved/sessions", home.path / "moved/session-artifacts/top"
    top = Session("top").turn("Hello")
    top.save(root, "another-name")
    top.fork("fork", day=1).save(root)
    Session("child", rlmDepth=1).task("Read").save(artifacts / "sub-1")
    Session("inside", rlmDepth=2).save(artifacts / "sub-1/sub-2")
    Session("beside", rlmDepth=2).save(artifacts / "session-artifacts/child/sub-3")
    # Reading any of these would give a warning.
    for name in ("sub-1/semantic-edges.jsonl", "kernel-state.json", "sub-1/kernel-state.dill", "notes.jsonl"):
        os.mkfifo(artifacts / name)
    result = info(home, session_dir=str(root))
    assert not result.warnings
    assert {
        one["id"]: (one["parent_id"], one["depth"], one["resume"].split()[-1]) for one in result["transcripts"]
    } == {
        "top": (None, 0, "top"),
        "fork": (None, 0, "fork"),
        "child": ("top", 1, "top"),
        "inside": ("child", 2, "top"),
        "beside": ("child", 2, "top"),
    }


def test_an_abandoned_branch_is_not_counted(home, root):
    session = Session("s").say("user", "Start").edit("/kept.py").answer("Ready.", model="first")
    junction = session.leaf
    session.say("user", "Try zebras").edit("/abandoned.py").answer("Tried.", model="abandoned")
    session.leaf = junction
    session.say("user", "Instead").answer("Fine.", model="second").save(root)
    (found,) = info(home)["transcripts"]
    assert (found["turns"], found["models"], found["files_changed"]) == (2, ["first", "second"], ["/kept.py"])
    assert ids(home, search="zebras") == []


def test_version_1_has_no_links(home, root):
    session = Session("old").turn("One").turn("Two")
    del session.lines[0]["version"]
    for line in session.lines[1:]:
        del line["id"], line["parentId"]
    session.save(root)
    result = info(home)
    assert (result["transcripts"][0]["turns"], result.warnings) == (2, "")


def test_resume_survives_a_shell(home, root, tmp_path):
    project = tmp_path / 'it\'s $(a) "b" `c`; {{ d }}\n*'
    project.mkdir()
    Session("an id; exit", cwd=str(project)).save(root)
    write(tmp_path / "bin/prime-agent", '#!/bin/sh\nprintf "%s|" "$PWD" "$@"\n', 0o755)
    command = ["/bin/sh", "-c", info(home)["transcripts"][0]["resume"]]
    assert (
        subprocess.check_output(command, env={"PATH": tmp_path / "bin"}, text=True)
        == f"{project}|--resume|an id; exit|"
    )


def test_order_and_filters_go_by_messages_not_by_files(home, root):
    idle = Session("idle", cwd="/work/app/api").turn("Hello")
    idle.clock += 9 * DAY
    idle.add("agent_status").save(root)
    resumed = Session("resumed", day=-5).turn("Hello")
    resumed.clock = NEW_YEAR + 3 * DAY
    resumed.turn("Again").save(root)
    Session("other", day=2, cwd="/work/application").turn("Hello").save(root)
    assert ids(home) == ["resumed", "other", "idle"]
    assert ids(home, limit=1) == ["resumed"]
    assert ids(home, since="2026-01-03", environment={"TZ": "PST8"}) == ["resumed", "other"]
    assert ids(home, since="2026-01-03T00:30:00-01:00") == ["resumed"]
    assert ids(home, cwd="/work/app/") == ["resumed", "idle"]
    assert ids(home, cwd="/work/app/api", limit=1) == ["idle"]


def test_what_can_be_ruled_out_is_not_read(home, root):
    Session("new", day=10).turn("Hello").save(root)
    os.utime(write(root / "old.jsonl", "Opening this would give a warning."), (NEW_YEAR, NEW_YEAR))
    assert ids(home, limit=1) == ids(home, since="2026-01-05") == ["new"]
    assert "old.jsonl" in info(home, limit=2).warnings

    (root / "old.jsonl").unlink()
    restored = Session("restored")
    restored.lines.append("Reading this far would give a warning.\n")
    os.utime(restored.turn("Hello").save(root))
    assert ids(home, limit=1) == ids(home, since="2026-01-05") == ["new"]

    (root / "restored.jsonl").unlink()
    spoil_unnoticed(Session("elsewhere", cwd="/other").turn("Hello").save(root))
    assert ids(home, cwd="/work") == ["new"]


def test_search_ranks_by_relevance(home, root):
    Session("edited").say("user", "Tune it").edit("/work/app/config.py", "TIMEOUT = 30").answer("Done.").save(root)
    Session("mentioned", day=1).turn("Where is config.py, and what is the timeout?").save(root)
    Session("repeated", day=2).turn("Timeouts! " * 50).save(root)
    Session("removed", day=3).edit("/a.py", old="timeout").say("toolResult", "timeout in config.py").save(root)
    Session("unrelated", day=4).turn("Import the r\u00e9sum\u00e9 of \u6570\u636e\u5e93 in C++ (a.*b)").save(root)
    assert ids(home, search="Config.py timeout?") == ["edited", "mentioned", "repeated"]
    assert ids(home, search="config.py", limit=1) == ["edited"]
    assert ids(home, search="port") == ids(home, search="con.*") == []
    for search in ("R\u00c9SUM\u00c9", "\u636e\u5e93", "c++", "a.*b"):
        assert ids(home, search=search) == ["unrelated"]


def test_a_summary_of_a_subagent_is_its_task_changes_and_last_messages(home):
    child = Session("child", rlmDepth=1).task("Audit").answer("Midway", "toolUse").edit("/changed.py")
    for text in ("Third", "", "Second", "Last"):
        child.answer(text, "toolUse")
    child.save(home.agent_dir / "session-artifacts/top/sub-1")
    assert [word for word in ("audit", "midway", "changed", "last") if not ids(home, search=word)] == ["midway"]
    assert ids(home, search="midway", subagents="full") == ["child"]
    (found,) = info(home, include_text=True)["transcripts"]
    assert [message["text"] for message in found["messages"]] == ["Audit", "Third", "Second", "Last"]


def test_text_is_returned_only_on_request_and_then_masked(home, root, node):
    session = Session("s").say("user", f"Zebra {node.token}").edit("/a.py", "zebra = 1", "zebra = 0").answer("Zebra!")
    session.add("session_info", name="Zebra").lines.append('{"type": "zebra"}\nZebra\n')
    session.save(root)
    for arguments in ({}, {"search": "zeb"}):
        result = info(home, **arguments)
        assert result["transcripts"]
        assert "zebra" not in json.dumps(result).lower()
    (found,) = info(home, search="zeb", include_text=True)["transcripts"]
    assert found["messages"] == [{"role": "user", "text": "Zebra [masked]"}, {"role": "assistant", "text": "Zebra!"}]
    assert found["changes"] == [{"path": "/a.py", "old": "zebra = 0", "new": "zebra = 1"}]
    assert found["snippets"] == ["Zebra [masked]", "Zebra!", "/a.py: zebra = 1"]


def test_the_accounts_own_secrets_are_masked_whatever_they_look_like(home, root):
    Session("s").say("user", "Try correct-horse-battery there").answer("Done").save(root)
    (found,) = info(home, include_text=True, environment={"DB_PASSWORD": "correct-horse-battery"})["transcripts"]
    assert found["messages"][0]["text"] == "Try [masked] there"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"since": "last week"}, "such as 2026-11-01"),
        ({"since": "01/02/2026"}, "such as 2026-11-01"),
        ({"limit": 0}, "1 or more"),
        ({"cwd": "app"}, "absolute path"),
        ({"session_dir": "sessions"}, "absolute path"),
        ({"search": " ".join(map(str, range(33)))}, "32 words"),
    ],
)
def test_bad_options_are_refused(home, arguments, cause):
    assert cause in info(home, **arguments)["msg"]


def test_settings_that_give_no_folder(home, root):
    Session("default").save(root)
    write(home.settings, {"sessionDir": ".sessions"})
    assert "Name one such folder in session_dir" in info(home)["msg"]
    write(home.settings, '{"sessionDir": "~/a",}')
    result = info(home)
    assert len(result["transcripts"]) == 1
    assert "settings.json" in result.warnings


def test_a_home_without_an_agent_has_no_transcripts(home):
    assert ids(home) == ids(home, search="anything", include_text=True) == []
    assert home.snapshot() == {}
