"""Real ssh hosts without Docker or root: one sshd for each, on a loopback port, whose logins get a scratch HOME."""

import contextlib
import getpass
import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.support.agents import wait_for
from tests.support.homes import write

SSHD = shutil.which("sshd", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))


def reserve_port(stack):
    """Bound but not listening: it refuses connections, no other program is given it, and sshd may still take it."""
    reservation = stack.enter_context(socket.socket())
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation.getsockname()[1]


class SshHosts(contextlib.ExitStack):
    def __enter__(self):
        # The sockets that ssh shares its connections through need a short path.
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="ssh-", ignore_cleanup_errors=True)))
        self.key = self.folder / "key"
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", self.key], check=True)
        write(self.folder / "known_hosts", f"fleet {self.key.with_suffix('.pub').read_text()}")
        self.callback(self._hang_up)
        self._make_privilege_separation_folder()
        return self

    def start(self, home, python):
        """Returns the host's inventory variables."""
        port = reserve_port(self)
        options = {
            "ListenAddress": f"127.0.0.1:{port}",
            "PidFile": self.folder / f"{port}.pid",
            "AuthorizedKeysFile": f"{self.key}.pub",
            "PasswordAuthentication": "no",
            "KbdInteractiveAuthentication": "no",
            "PermitUserRC": "no",
            "StrictModes": "no",
            "SetEnv": f"HOME={home.path}",
            "Subsystem": "sftp internal-sftp",
        }
        command = [SSHD, "-D", "-e", "-f", os.devnull, "-h", self.key]
        log = self.folder / f"{port}.log"
        with log.open("w") as stream:
            server = subprocess.Popen(
                [*command, *(f"-o{key}={value}" for key, value in options.items())], stderr=stream
            )
        self.callback(server.wait)
        self.callback(server.terminate)
        wait_for(lambda: options["PidFile"].exists() or server.poll() is not None, "sshd")
        assert server.poll() is None, f"sshd did not start: {log.read_text()}"
        return {**self._variables(port), "ansible_python_interpreter": python}

    def offline(self):
        """The variables of a host that refuses connections."""
        return self._variables(reserve_port(self))

    def _make_privilege_separation_folder(self):
        """Root's sshd needs it, and on Debian only the system's ssh service creates it."""
        trial = subprocess.run([SSHD, "-t", "-f", os.devnull, "-h", self.key], capture_output=True, text=True)
        if missing := re.search(r"Missing privilege separation directory: (\S+)", trial.stderr):
            Path(missing[1]).mkdir(0o755, exist_ok=True)

    def _variables(self, port):
        known = f"-o HostKeyAlias=fleet -o UserKnownHostsFile={self.folder}/known_hosts"
        shared = f"-o ControlMaster=auto -o ControlPersist=600 -o ControlPath={self.folder}/%p.socket"
        return {
            "ansible_connection": "ssh",
            "ansible_host": "127.0.0.1",
            "ansible_port": port,
            "ansible_user": getpass.getuser(),
            "ansible_ssh_private_key_file": str(self.key),
            "ansible_ssh_args": f"-F {os.devnull} -o IdentityAgent=none {known} {shared}",
            "ansible_ssh_use_tty": os.geteuid() == 0,  # only root's sshd may hand a terminal to the tty group
            "ansible_remote_tmp": str(self.folder / "remote"),
        }

    def _hang_up(self):
        for path in self.folder.glob("*.socket"):
            subprocess.run(["ssh", "-F", os.devnull, "-S", path, "-O", "exit", "fleet"], capture_output=True)
