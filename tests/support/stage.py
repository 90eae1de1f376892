"""The ssh hosts of a Molecule scenario: `python -m tests.support.stage SCENARIO FOLDER` keeps them up until SIGTERM."""

import os
import signal
import socket
import sys
import tempfile
from pathlib import Path

from tests.doubles.model import Answer, Model
from tests.doubles.node import Network
from tests.hermes.real import BIN, Hermes
from tests.hermes.support import MEM0, Profile
from tests.support.agents import Agent, launch
from tests.support.fleet import Fleet, edit_json
from tests.support.homes import TOKEN, write
from tests.support.repositories import repository
from tests.support.sshd import SshHosts, reserve_port

CHECK = "sh check.sh"
SETTINGS = '{\n\t"theme": "dark",\n\t"extensions": []\n}'


def default(fleet):
    write(fleet.add("laptop").settings, SETTINGS)
    fleet.controller.hosts["laptop"]["original_settings"] = SETTINGS


def hermes(fleet):
    # Bound and not listening, so that health probes a port of ours and not Hermes' default one.
    gateway = fleet.enter_context(socket.socket())
    gateway.bind(("127.0.0.1", 0))
    originals = {"config.yaml": MEM0, ".env": "OPENAI_API_KEY=made-up"}
    home = fleet.add(
        "laptop",
        original_files=originals,
        hermes_adapter_gateway_url=f"http://127.0.0.1:{gateway.getsockname()[1]}",
        hermes_adapter_hermes_python=str(BIN / "python"),
    )
    for name, content in originals.items():
        write(Profile.of(home).path / name, content)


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


class Parrot(Model):
    def answer(self, request):
        if CHECK in request.prompt and not request.texts("tool"):
            return Answer(tool=("bash", {"command": CHECK}))
        return Answer("\n".join([*request.texts("user"), *request.texts("tool")]))


def team(fleet):
    network, fact = Network(), "Staging deploys freeze on Thursdays at noon."
    both = {"network": network, "shared_fact": fact, "dkg_policy": {"team_graphs": ["platform"]}}
    ann, bob = fleet.add("ann", hermes_adapter_hermes_python=str(BIN / "python"), **both), fleet.add("bob", **both)
    network.team("platform", *fleet.nodes.values())

    model = fleet.enter_context(Model())
    model.script(Answer(tool=("dkg_memory", {"action": "add", "content": fact, "team": "platform"})), Answer("Done"))
    model.script(
        *(Answer(tool=("terminal", {"command": one})) for one in (CHECK, "touch ready", CHECK)), Answer("Done")
    )
    for home in (ann, bob):
        shop = repository(home.path / "shop", "git@git.example:acme/shop.git")
        write(shop / "check.sh", "test -e ready || { echo 'Error: the capacitor is not primed' >&2; exit 3; }")
    hermes = Hermes(ann, Profile.of(ann), model, f"http://127.0.0.1:{reserve_port(fleet)}")
    pi = fleet.enter_context(launch(bob, fleet.enter_context(Parrot()).url, "-p"))
    for name, options in {"ann": hermes.options(["chat", "-Q", "-q"], {}), "bob": pi}.items():
        agent = {"argv": list(map(str, options["args"])), "environment": options["env"]}
        fleet.controller.hosts[name] |= {"agent": agent, "peer_id": fleet.nodes[name].peer_id}


def main(scenario, folder):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    pid_file = write(folder / "stage.pid", str(os.getpid()))
    try:
        with tempfile.TemporaryDirectory() as homes, SshHosts() as ssh, Fleet(Path(homes), ssh) as hosts:
            {"default": default, "hermes": hermes, "fleet": fleet, "team": team}[scenario](hosts)
            write(folder / "inventory/hosts.json", {"all": {"hosts": hosts.controller.hosts}})
            write(folder / "stage.ready", "")
            signal.pause()
    finally:
        for path in (folder / "inventory/hosts.json", folder / "stage.ready", pid_file):
            path.unlink(missing_ok=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
