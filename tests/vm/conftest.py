"""A Debian guest with a real systemd, under software emulation. Too slow for every commit: `make test-vm` runs it."""

import contextlib
import os
import socket
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.homes import write

IMAGE = os.environ.get("VM_IMAGE")
collect_ignore_glob = [] if IMAGE else ["test_*.py"]

_BOOT_SECONDS = 900


class Guest:
    """`ops` may use sudo. A login as `dev` starts dev's service manager, so `ops` is the one that watches."""

    def __init__(self, config):
        self.config = config

    def run(self, user, command, stdin=b""):
        done = self._ssh(user, command, stdin)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def wait_until(self, command):
        deadline = time.monotonic() + _BOOT_SECONDS
        while self._ssh("ops", command).returncode:
            assert time.monotonic() < deadline, f"Still waiting for {command}"
            time.sleep(2)

    def reboot(self):
        boot = self.run("ops", "cat /proc/sys/kernel/random/boot_id")
        self._ssh("ops", "sudo systemctl reboot")
        self.wait_until(f"! grep -q {boot} /proc/sys/kernel/random/boot_id")

    @contextlib.contextmanager
    def logged_in(self, user):
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(["ssh", "-F", self.config, f"{user}@vm", "echo; cat"], **options) as session:
            assert session.stdout.readline()
            yield

    def _ssh(self, user, command, stdin=b""):
        return subprocess.run(["ssh", "-F", self.config, f"{user}@vm", command], input=stdin, capture_output=True)


@pytest.fixture
def guest(tmp_path):
    """What it writes outlives a reboot, and not the test. It has no route out."""
    image = Path(IMAGE).resolve()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = f"""
        Host vm
        HostName 127.0.0.1
        Port {port}
        IdentityFile {image}/id
        IdentitiesOnly yes
        BatchMode yes
        HostKeyAlias vm
        UserKnownHostsFile {image}/known_hosts
        ConnectTimeout 60
        ServerAliveInterval 30
    """
    command = [
        *("qemu-system-x86_64", "-accel", "tcg", "-m", "512", "-nodefaults", "-display", "none"),
        *("-serial", f"file:{tmp_path}/console.log", "-kernel", image / "vmlinuz"),
        *("-append", "root=/dev/nvme0n1 rootwait rw console=ttyS0 quiet mitigations=off"),
        *("-drive", f"file={image}/disk.img,format=raw,if=none,id=d,snapshot=on", "-device", "nvme,drive=d,serial=d"),
        *("-nic", f"user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:{port}-10.0.2.15:22"),
    ]
    with subprocess.Popen(command) as machine:
        try:
            running = Guest(write(tmp_path / "ssh_config", config))
            running.wait_until("true")
            yield running
        finally:
            machine.kill()
