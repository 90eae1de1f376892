"""Sessions of the real programs in which a turn is easy to get wrong. Each gives the turns that it should leave."""

import json
import shlex
import subprocess

from tests.doubles.model import Answer
from tests.hermes.real import Hermes
from tests.hermes.support import Profile
from tests.support.agents import PATIENCE, run_once, wait_for
from tests.support.coding_agents import Claude, Codex, closed_proxy, closed_url
from tests.support.homes import write
from tests.support.repositories import repository

AGENTS = ("claude", "codex", "hermes", "prime")
BUILD, SCRIPT = "sh build.sh", "echo quagga\n"
ERROR = "cannot open build.sh"

_THEIR_HOOK = """#!/bin/sh
case $(cat) in *'"UserPromptSubmit"'*Blocked* | *'"Stop"'*Refused*) echo "Not so" >&2; exit 2 ;; esac
"""
_CLAUDES_TOOLS = "--allowedTools=Bash,Write,Agent"
_NO_SANDBOX = "--dangerously-bypass-approvals-and-sandbox"


def play(agent, home, model, connect=lambda: None):
    """`connect` is called once the developer's own settings are there."""
    folder = repository(home.path / "ledger")
    _add_their_hooks(home)
    with closed_url() as closed:
        program = Hermes(home, Profile.of(home), model, closed) if agent == "hermes" else None
        connect()
        if program:
            return _hermes(program, model, folder)
    if agent == "prime":
        return _pi(home, model)
    return _claude(Claude(home, model), folder) if agent == "claude" else _codex(Codex(home, model), folder)


def _add_their_hooks(home):
    """They block a prompt that says Blocked, and send the agent back from an answer that says Refused."""
    hook = {"type": "command", "command": str(write(home.path / "their-hook", _THEIR_HOOK, 0o755))}
    for path in (".claude/settings.json", ".codex/hooks.json"):
        write(home.path / path, {"hooks": {event: [{"hooks": [hook]}] for event in ("UserPromptSubmit", "Stop")}})


def _claude(program, folder):
    def bash(command):
        return Answer(tool=("Bash", {"command": command}))

    def run(prompt, answers, *arguments):
        program.model.script(*answers)
        program.run(prompt, _CLAUDES_TOOLS, *arguments, cwd=folder)

    writing = Answer(tool=("Write", {"file_path": str(folder / "build.sh"), "content": SCRIPT}))
    run("Build it", [bash(BUILD), writing, bash(BUILD), Answer("Refused"), Answer("It builds.")])
    run("/compact", [], "--continue")
    run("And after that?", [Answer("Nothing.")], "--continue")
    run("In a fork", [Answer("Forked.")], "--continue", "--fork-session")

    delegation = ("Agent", {"description": "Count", "prompt": "Count the files", "run_in_background": True})
    counting = Answer("Seven", for_prompt="Count the files", hold=True)
    waiting = Answer("I will report back", for_prompt="How many", then=counting.release)
    run("How many files?", [Answer(tool=delegation), counting, waiting, Answer("There are seven.")])

    nested = f"{shlex.join(map(str, program.command))} 'An order of its own'"
    run("Ask another", [bash(nested), Answer("To the agent"), Answer("It has answered.")])
    return [
        ("Build it", "It builds."),
        ("And after that?", "Nothing."),
        ("In a fork", "Forked."),
        ("How many files?", "There are seven."),
        ("Ask another", "It has answered."),
        *_claude_in_an_editor(program, folder),
    ]


def _claude_in_an_editor(program, folder):
    streams = ["--input-format=stream-json", "--output-format=stream-json", "--verbose"]
    with closed_proxy() as proxies:
        options = {"env": program.home.environ(**proxies, **program.variables), "cwd": folder, "text": True}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([*program.command, _CLAUDES_TOOLS, *streams], **pipes, **options) as process:

            def send(**message):
                print(json.dumps(message), file=process.stdin, flush=True)

            def say(*texts):
                content = [{"type": "text", "text": text} for text in texts]
                send(type="user", message={"role": "user", "content": content})

            def await_result(kind="result"):
                next(line for line in process.stdout if json.loads(line)["type"] == kind)

            program.model.script(held := Answer("Half", hold=True))
            say("Rename the ledger in every file, and keep the old name as an alias")
            assert held.reached.wait(PATIENCE)
            send(type="control_request", request_id="1", request={"subtype": "interrupt"})
            await_result()
            program.model.script(Answer("Renamed."))
            say("go on")
            await_result()

            waiting = "touch begun; until test -e typed; do sleep 0.1; done"
            program.model.script(Answer(tool=("Bash", {"command": waiting})), Answer("Both are explained."))
            say("<ide_selection>The user selected the lines 1 to 2 from a.py:\nokapi = 1</ide_selection>", "Explain")
            wait_for((folder / "begun").exists, "the command")
            say("And the test")
            say("Blocked by my own hook")
            send(type="control_request", request_id="2", request={"subtype": "mcp_status"})
            await_result("control_response")  # so it has read the prompts
            (folder / "typed").touch()
            await_result()
            process.communicate(timeout=PATIENCE)
    return [
        ("Rename the ledger in every file, and keep the old name as an alias\n\ngo on", "Renamed."),
        ("Explain\n\nAnd the test", "Both are explained."),
    ]


def _codex(program, folder):
    def shell(command):
        return Answer(tool=("exec_command", {"cmd": command, "yield_time_ms": 30_000}))

    def run(prompt, answers, *arguments):
        program.model.script(*answers)
        program.run(prompt, _NO_SANDBOX, *arguments, cwd=folder)

    writing = shell(f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: build.sh\n+{SCRIPT}*** End Patch\nEOF")
    run("Build it", [shell(BUILD), writing, shell(BUILD), Answer("Refused"), Answer("It builds.")])
    selection = (
        "# Context from my IDE setup:\n\n## Active selection of the file:\nokapi = 1\n## My request for Codex:\n"
    )
    run(f"{selection}Explain", [Answer("It is explained.")], "resume", "--last", "-")
    (transcript,) = program.home.path.glob(".codex/sessions/*/*/*/*.jsonl")
    run("In a fork", [Answer("Forked.")], "fork", transcript.stem[-36:], "-")

    spawn = Answer(tool=("multi_agent_v1__spawn_agent", {"message": "Count the files"}))
    counting = Answer("Seven", for_prompt="Count the files", hold=True)  # or its report could prolong the turn
    run("How many files?", [spawn, counting, Answer("Soon.", for_prompt="How many")])
    program.model.reset()

    nested = f"{shlex.join(map(str, program.command))} 'An order of its own' </dev/null"
    run("Ask another", [shell(nested), Answer("To the agent"), Answer("It has answered.")])
    return [
        ("Build it", "It builds."),
        ("Explain", "It is explained."),
        ("In a fork", "Forked."),
        ("How many files?", "Soon."),
        ("Ask another", "It has answered."),
    ]


def _hermes(program, model, folder):
    """It sends itself back twice after an edit."""

    def terminal(command):
        return Answer(tool=("terminal", {"command": command}))

    writing = Answer(tool=("write_file", {"path": str(folder / "build.sh"), "content": SCRIPT}))
    model.script(
        terminal(f"cd {folder}; {BUILD}"), writing, terminal(BUILD), *map(Answer, ("Refused", "Refused", "It builds."))
    )
    assert program.run("chat", "-Q", "-q", "Build it").returncode == 0
    return [("Build it", "It builds.")]


def _pi(home, model):
    bash = Answer(tool=("bash", {"command": BUILD}))
    model.script(bash, Answer(tool=("write", {"path": "build.sh", "content": SCRIPT})), bash, Answer("It builds."))
    assert run_once(home, model.url, "Build it").returncode == 0
    return [("Build it", "It builds.")]
