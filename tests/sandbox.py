"""`make run`: the real playbooks on three scratch homes, with stand-ins for the nodes and for the model."""

import os
import re
import shutil
import sys
import textwrap

from tests.doubles.model import Model
from tests.support.agents import PROGRAM, Agent
from tests.support.command import dkg_fleet
from tests.support.fleet import edit_json
from tests.support.homes import ROOT, write
from tests.support.teams import TeamFleet

SANDBOX = ROOT / ".sandbox"

VARIABLES = {
    "dkg_teams": [{"graph": "platform", "curator": "ann", "members": "all"}],
    "dkg_policy": {"allow_sharing": ["platform"], "allow_messaging": False},
    "dkg_node_fund": False,
    "dkg_report_dir": str(SANDBOX / "report"),
}
FACT, QUESTION = "Staging deploys freeze on Fridays.", "When do staging deploys freeze?"
ASK = [{"hosts": "bob", "gather_facts": False, "tasks": [{"dkg.fleet.prime_message": {"text": QUESTION}}]}]


def say(text):
    print(f"\n=== {text}", flush=True)


def show(text):
    for line in text.replace(f"{ROOT}{os.sep}", "").strip().splitlines():
        print(textwrap.fill(line, 120, initial_indent="    ", subsequent_indent="      "), flush=True)


def play(fleet, playbook, log):
    """Returns the report, where the playbook printed one. All of its output goes to the log."""
    run = fleet.playbook(playbook, "--diff", **VARIABLES)
    write(SANDBOX / f"{log}.log", run.output)
    if run.status:
        sys.exit(run.output)
    report = re.search(r"^HOST +USER.*?report\.html$", run.output, re.DOTALL | re.MULTILINE)
    return report and report[0]


def command(home, *arguments):
    done = dkg_fleet(home, *arguments)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def main():
    shutil.rmtree(SANDBOX, ignore_errors=True)
    with TeamFleet(SANDBOX) as fleet, Model() as model:
        print("Three laptops, as scratch homes in .sandbox/, where each playbook's whole output goes too.")
        print("The playbooks, the command and the agent are real. The DKG nodes and the model are test doubles.")
        for name in ("ann", "bob", "cid"):
            fleet.add_laptop(name)
            (fleet.homes[name].path / ".local/bin/prime-agent").symlink_to(PROGRAM)
        ann, bob, cid = fleet.homes.values()

        say("Setup, in gated batches, with all three in the team `platform`: ansible-playbook dkg.fleet.site")
        show(play(fleet, "dkg.fleet.site", "site").partition("Every host")[0])

        say(f'Ann tells her team: dkg-fleet share --yes "{FACT}"')
        show(command(ann, "share", "--yes", FACT))

        say("Bob starts pi, Prime Agent's ancestor. His first turn tells him:")
        with Agent(bob, model.url) as agent:
            agent.ask("Good morning.")
            show(agent.wait_for_event("extension_ui_request", method="notify")["message"])

            say(f'"{QUESTION}" reaches that session through its bridge. With it, the model gets:')
            play(fleet, ASK, "message")
            recalled = [text for text in model.requests[-1].texts("user") if FACT in text]
            if not recalled:
                sys.exit("Bob's agent did not recall Ann's fact.")
            show(recalled[0])

            say("Bob asks what is kept: dkg-fleet status")
            show(command(bob, "status"))

            say("Somebody opens publishing on Cid's laptop by hand: ansible-playbook dkg.fleet.report")
            edit_json(cid.config, allow_direct_publish=True)
            show(play(fleet, "dkg.fleet.report", "report"))


if __name__ == "__main__":
    main()
