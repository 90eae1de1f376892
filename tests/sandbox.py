"""`make run`: the real playbooks on two scratch homes, with no node, and a script in place of the model."""

import os
import re
import shutil
import sys
import textwrap

from tests.coding_agents.support import Host, settle
from tests.doubles.model import Answer, Model
from tests.support.agents import PROGRAM, run_once, tool_call
from tests.support.command import dkg_fleet
from tests.support.homes import ROOT, Home, write
from tests.support.playbooks import Controller
from tests.support.repositories import repository

SANDBOX = ROOT / ".sandbox"

VARIABLES = {
    "dkg_agents": ["prime", "claude"],
    "dkg_policy": {"use_node": False},
    "dkg_knowledge": [str(ROOT / "examples/site/knowledge")],
    "dkg_report_dir": str(SANDBOX / "report"),
}
ERROR, FIX = "Error: fixtures/ledger.db has not been generated", "sh generate.sh"


def say(text):
    print(f"\n=== {text}", flush=True)


def show(text):
    for line in text.replace(f"{ROOT}{os.sep}", "").strip().splitlines():
        print(textwrap.fill(line, 120, initial_indent="    ", subsequent_indent="      "), flush=True)


def play(controller, playbook):
    """Returns the report that it printed. All of its output goes to a log."""
    run = controller.playbook(f"dkg.fleet.{playbook}", "--diff", **VARIABLES)
    write(SANDBOX / f"{playbook}.log", run.output)
    if run.status:
        sys.exit(run.output)
    return re.search(r"^HOST +USER.*?report\.html$", run.output, re.DOTALL | re.MULTILINE)[0]


def show_context(answer, expected):
    context = answer.get("hookSpecificOutput", {}).get("additionalContext", "")
    if expected not in context:
        sys.exit(f"The hook did not give {expected!r}: {answer}")
    show(context)


def main():
    shutil.rmtree(SANDBOX, ignore_errors=True)
    controller, ann, bob = Controller(SANDBOX / "controller"), Home(SANDBOX / "ann"), Home(SANDBOX / "bob")
    for home in (ann, bob):
        controller.add_host(home.path.name, home)
        (home.path / ".local/bin").mkdir(parents=True)
        (home.path / ".local/bin/prime-agent").symlink_to(PROGRAM)
    shop = repository(ann.path / "shop")
    write(shop / "test.sh", f"test -e ledger.db || {{ echo '{ERROR}' >&2; exit 1; }}\n")
    write(shop / "generate.sh", "touch ledger.db\n")
    print("Two laptops, as scratch homes in .sandbox/, where each playbook's whole output goes too.")
    print("The playbooks, the hooks and pi (Prime Agent's ancestor) are real, and the model is a script.")
    print("Claude Code is not downloaded: its installed hooks are given the events that it would send.")

    say("Setup, in gated batches: ansible-playbook dkg.fleet.rollout")
    show(play(controller, "rollout").partition("Every host")[0])

    say(f"In pi, Ann's tests fail, and `{FIX}` mends them.")
    with Model() as model:
        steps = (Answer(tool=tool_call(command)) for command in ("sh test.sh", FIX, "sh test.sh"))
        model.script(*steps, Answer("The tests pass now. Still to do: the refund case."))
        run_once(ann, model.url, "Make the tests pass", cwd=shop).check_returncode()
    settle(ann)

    say("She opens Claude Code there. It gets the organisation's pinned convention, and where she left off:")
    claude = Host(ann, "claude", shop)
    show_context(claude.event("SessionStart", source="startup"), "commits.md")

    say("The same error comes up in Claude Code, which is told at once what mended it in pi:")
    failure = {"tool_name": "Bash", "tool_input": {"command": "sh test.sh"}, "error": f"Exit code 1\n{ERROR}"}
    show_context(claude.event("PostToolUseFailure", **failure), FIX)
    settle(ann)

    say("Ann asks what is kept: dkg-fleet status")
    show(dkg_fleet(ann, "status").stdout)

    say("Something wipes the hooks on Bob's laptop: ansible-playbook dkg.fleet.report")
    write(bob.path / ".claude/settings.json", {})
    show(play(controller, "report"))


if __name__ == "__main__":
    main()
