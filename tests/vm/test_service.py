"""The service under a real systemd: install, login, kill, upgrade, reboot and removal, in one boot and one reboot."""

import json
import subprocess
from pathlib import PurePath

from tests.support.homes import ROOT, TOKEN
from tests.support.packages import copy_checkout
from tests.support.playbooks import Controller

AGENT = b'#!/bin/sh\nif [ "$1" = --help ]; then echo --model; else echo 0.10.5; fi\n'
STORE = PurePath("/home/dev/.local/share/dkg-fleet/store")
LISTING = "sudo find /home/dev -mindepth 1 -not -path '*/.ansible*' -not -path '*/.prime/agent/*' | sort"


def task(controller, module, **arguments):
    """As dev, through become from ops, which starts no service manager."""
    become = "--become", "--become-user=dev", "--timeout=120"
    settings = {"ANSIBLE_PIPELINING": "1", "ANSIBLE_SSH_ARGS": "-o ControlMaster=no"}
    command = "vm", *become, "-m", f"dkg.fleet.{module}", "-a", json.dumps(arguments), "--tree", controller.path / "out"
    controller.run("ansible", *command, **settings).succeeded()
    return json.loads((controller.path / "out" / "vm").read_text())


def converge(controller, **arguments):
    return task(controller, "prime_adapter", config={"bridge_token": TOKEN}, register_with_node=False, **arguments)


def controller_for(guest, folder, source):
    controller = Controller(folder, source)
    connection = {"ansible_user": "ops", "ansible_ssh_common_args": f"-F {guest.config}"}
    controller.hosts["vm"] = {**connection, "ansible_python_interpreter": "/usr/bin/python3"}
    return controller


def chat(guest):
    answer = json.loads(guest.run("dev", "cd /opt && python3 -B -m tests.vm.chat", TOKEN.encode()))
    assert answer["text"] == "Hello from the guest"
    assert str(answer["pid"]) == guest.run("dev", "systemctl --user show -p MainPID --value dkg-fleet")
    return answer


def test_the_service_from_install_to_removal(guest, tmp_path):
    current = controller_for(guest, tmp_path / "current", ROOT)
    changed = copy_checkout(tmp_path / "source")
    with (changed / "extension/dkg_fleet/service/__init__.py").open("a") as source:
        print("# A later release", file=source)
    later = controller_for(guest, tmp_path / "later", changed)
    doubles = ["tests/doubles", "tests/vm/chat.py"]
    guest.run("ops", "sudo tar -xC /opt", subprocess.check_output(["tar", "-cC", ROOT, *doubles]))
    prepare = "cd; mkdir -p .local/bin .prime/agent; cat >.local/bin/prime-agent; chmod +x .local/bin/prime-agent"
    guest.run("ops", f"sudo -Hu dev sh -c '{prepare}'", AGENT)
    before = guest.run("ops", LISTING)

    assert converge(current)["service"]["state"] == "next_login"
    with guest.logged_in("dev"):
        first = chat(guest)
        guest.run("dev", f"kill -KILL {first['pid']}")
        restarted = chat(guest)
        assert restarted["pid"] != first["pid"]

        again = converge(current)
        assert (again["changed"], again["service"]["state"]) == (False, "running")
        converge(later)
        upgraded = chat(guest)
        assert upgraded["pid"] != restarted["pid"]
        assert upgraded["release"] != restarted["release"]
        checks = {check["name"]: check["ok"] for check in task(later, "prime_health", timeout=120)["checks"]}
        assert (checks["service"], checks["agent"]) == (True, True)

    guest.reboot()
    assert guest.run("ops", "test -e /run/user/$(id -u dev) || echo no manager") == "no manager"
    with guest.logged_in("dev"):
        last = chat(guest)
        assert last["release"] == upgraded["release"]
        assert "Hello from the guest" in guest.run("dev", ".local/bin/dkg-fleet list")
        converge(later, state="absent")
        assert guest.run("dev", "systemctl --user list-units --all --no-legend 'dkg*'") == ""
        assert guest.run("ops", f"test -e /proc/{last['pid']} || echo ended") == "ended"
    guest.run("ops", f"sudo rm -r {STORE} && sudo rmdir {STORE.parent} {STORE.parents[1]}")  # memory stays
    assert guest.run("ops", LISTING) == before
