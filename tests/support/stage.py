"""The ssh hosts of a Molecule scenario: `python -m tests.support.stage SCENARIO FOLDER` keeps them up until SIGTERM."""

import os
import signal
import sys
import tempfile
from pathlib import Path

from tests.doubles.model import Model
from tests.support.agents import Agent
from tests.support.fleet import Fleet, edit_json
from tests.support.homes import TOKEN, write
from tests.support.sshd import SshHosts

SETTINGS = '{\n\t"theme": "dark",\n\t"extensions": []\n}'


def default(fleet):
    write(fleet.add("laptop").settings, SETTINGS)
    fleet.controller.hosts["laptop"]["original_settings"] = SETTINGS


def fleet(fleet):
    model = fleet.enter_context(Model())
    fleet.enter_context(Agent(fleet.add("healthy", installed=True), model.url))
    fleet.add("idle", installed=True)
    edit_json(fleet.add("drifted", installed=True).config, allow_direct_publish=True)
    write(fleet.add("stale-token", installed=True).dkg_home / "auth.token", TOKEN)
    fleet.add("not-installed")
    fleet.add_offline("offline")
    fleet.add("canary")
    fleet.nodes["canary"].stop()


def main(scenario, folder):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    pid_file = write(folder / "stage.pid", str(os.getpid()))
    try:
        with tempfile.TemporaryDirectory() as homes, SshHosts() as ssh, Fleet(Path(homes), ssh) as hosts:
            {"default": default, "fleet": fleet}[scenario](hosts)
            write(folder / "inventory/hosts.json", {"all": {"hosts": hosts.controller.hosts}})
            write(folder / "stage.ready", "")
            signal.pause()
    finally:
        for path in (folder / "inventory/hosts.json", folder / "stage.ready", pid_file):
            path.unlink(missing_ok=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
