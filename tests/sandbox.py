"""`make run`: the real playbooks on a few scratch homes, with stand-ins for the node and for the model."""

import os
import shutil
import sys

from tests.doubles.model import Answer, Model
from tests.support.agents import Agent
from tests.support.command import dkg_fleet
from tests.support.fleet import Fleet, edit_json
from tests.support.homes import ROOT, write
from tests.support.playbooks import Run

SANDBOX = ROOT / ".sandbox"

ASK = [
    {
        "name": "Ask the live session",
        "hosts": "laptop-1",
        "gather_facts": False,
        "tasks": [
            {"name": "Send a prompt", "dkg.fleet.prime_message": {"text": "Are you there?"}, "register": "answer"},
            {"name": "Show the answer", "ansible.builtin.debug": {"var": "answer.text"}},
        ],
    }
]


def say(text):
    print(f"\n=== {text}", flush=True)


def show(run):
    print(run.output.replace(f"{ROOT}{os.sep}", ""), end="", flush=True)
    if run.status:
        sys.exit(run.status)


def main():
    shutil.rmtree(SANDBOX, ignore_errors=True)
    with Fleet(SANDBOX) as fleet, Model() as model:
        say("Three scratch homes in .sandbox/. Each has a stand-in for its DKG node: a test double, for this run only.")
        homes = [fleet.add(f"laptop-{number}") for number in (1, 2, 3)]
        write(homes[0].settings, '{\n\t"theme": "dark"\n}\n')
        show(fleet.playbook("dkg.fleet.prime", "--diff"))

        say("Real pi, Prime Agent's ancestor, starts on laptop-1. Its model is a scripted stand-in.")
        model.script(Answer("Yes. This came from the live session, through the bridge."))
        with Agent(homes[0], model.url) as agent:
            show(fleet.playbook(ASK))

            say("Its developer was told this when the session began, and runs `dkg-fleet status`.")
            notice = agent.wait_for_event("extension_ui_request", method="notify")["message"]
            status = dkg_fleet(homes[0], "status")
            show(Run(status.returncode, f"{notice}\n\n{status.stdout}{status.stderr}"))

            say("Somebody opens a guard on laptop-3 by hand. The report finds it.")
            edit_json(homes[2].config, allow_direct_publish=True)
            show(fleet.playbook("dkg.fleet.report", dkg_report_dir=str(SANDBOX / "report")))


if __name__ == "__main__":
    main()
