"""A laptop's life under a real systemd: site, a kill, a reboot, an upgrade and its rollback, and offboard."""

import json
import subprocess

from tests.doubles.node import DkgNode
from tests.modules.node.machine import PACKAGE, stand_in
from tests.support.playbooks import Controller

NODE_PORT, DOUBLE_PORT = 9250, 9300
# The guest has no Node.js, so these two stand in for it as the `dkg` command does for the real one.
NODE = "#!/bin/sh\necho v22.20.0\n"
NPM = f"""#!/bin/sh
for last; do :; done
mkdir -p ~/.local/lib/node_modules/{PACKAGE} ~/.local/bin
cp --remove-destination "/opt/dkg-${{last##*@}}" ~/.local/lib/node_modules/{PACKAGE}/dkg
ln -sf ../lib/node_modules/{PACKAGE}/dkg ~/.local/bin/dkg
"""
STATUS_URL = f"http://127.0.0.1:{NODE_PORT}/api/status"
STATUS = f"python3 -c \"import urllib.request as r; print(r.urlopen('{STATUS_URL}').read().decode())\""


def prepare(guest, double):
    files = {f"/opt/dkg-{version}": stand_in(version, "/opt/node") for version in ("10.0.17", "10.0.18")}
    files |= {"/usr/local/bin/node": NODE, "/usr/local/bin/npm": NPM}
    files["/home/stand-in/behaviour.json"] = json.dumps({"rest_of_api": [DOUBLE_PORT, double.token]})
    guest.run("ops", "sudo install -d -o dev /home/stand-in && sudo ln -s /usr/bin/python3 /opt/node")
    for path, text in files.items():
        guest.run("ops", f"sudo install -m 755 /dev/stdin {path}", text.encode())


def test_from_a_bare_account_to_the_last_day(guest, tmp_path):
    controller = Controller(tmp_path / "controller")
    controller.hosts["vm"] = {
        "ansible_user": "ops",
        "ansible_ssh_args": "-o ControlMaster=no",  # a scratch folder's path is too long for a socket
        "ansible_ssh_common_args": f"-F {guest.config}",
        "ansible_python_interpreter": "/usr/bin/python3",
        "ansible_timeout": 120,
        **{f"{role}_users": ["dev"] for role in ("dkg_node", "prime_adapter", "dkg_offboard")},
        "dkg_node_port": NODE_PORT,
        "dkg_node_service": True,
        "dkg_node_linger": True,
        "dkg_node_timeout": 300,
        "dkg_health_timeout": 600,
        "dkg_report_search_as_root": False,
    }

    def play(playbook, **variables):
        """With the node's double, which stays on this machine, within the guest's reach."""
        tunnel = ["ssh", "-F", guest.config, f"-R{DOUBLE_PORT}:127.0.0.1:{double.port}", "ops@vm", "echo; cat"]
        with subprocess.Popen(tunnel, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as session:
            assert session.stdout.readline()
            controller.playbook(f"dkg.fleet.{playbook}", **variables).succeeded()

    def running_version():
        guest.wait_until(STATUS)
        return json.loads(guest.run("ops", STATUS))["version"]

    with DkgNode(tmp_path / "double", tmp_path / "agent") as double:
        prepare(guest, double)
        play("site", dkg_node_cli_version="10.0.17")
        pid = guest.run("ops", "sudo cat /home/dev/.dkg/daemon.pid")
        guest.run("ops", "sudo systemctl --user -M dev@ kill --signal=KILL dkg-fleet-node")
        guest.wait_until(f"! sudo grep -qx {pid} /home/dev/.dkg/daemon.pid")
        assert running_version() == "10.0.17"

        guest.reboot()
        assert running_version() == "10.0.17"
        assert "dev" not in guest.run("ops", "loginctl list-sessions")

        for version in ("10.0.18", "10.0.17"):
            play("node", dkg_node_cli_version=version)
            assert running_version() == version

        play("offboard", dkg_hosts="vm", dkg_offboard_node="absent")
    assert "dkg" not in guest.run(
        "ops", "sudo sh -c 'cat /proc/[0-9]*/cmdline 2>/dev/null; true' | tr -c '[:print:]' ' '"
    )
    left = guest.run("ops", "sudo find /home/dev -name '*dkg*' -not -path '*/.dkg/*'")
    assert (left, guest.run("ops", "sudo ls /home/dev/.dkg/wallets.json") != "") == ("/home/dev/.dkg", True)
