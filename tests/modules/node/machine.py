"""A home with the stand-in `dkg` command, and a faucet, an npm registry and a port that are all the test's own."""

import base64
import contextlib
import hashlib
import io
import json
import os
import socket
import subprocess
import sys
import tarfile

import psutil

from tests.doubles.node.server import exchange
from tests.doubles.node.wire import Reply
from tests.doubles.scripted_server import ScriptedServer
from tests.support import modules
from tests.support.homes import ROOT, read_json, write

PACKAGE = "@origintrail-official/dkg"
RECORDED_VERSION = "10.0.0-rc.10"


class Machine(contextlib.ExitStack):
    def __init__(self, home):
        super().__init__()
        self.home, self.folder = home, home.path.with_name("stand-in")
        self.interpreter = self.folder / "runtime" / "node"
        self.interpreter.parent.mkdir(parents=True)
        self.interpreter.symlink_to(os.path.realpath(sys.executable))
        self.dkg_home = home.dkg_home
        self.config, self.record = self.dkg_home / "config.json", self.dkg_home / "dkg-fleet-funding.json"
        self.command = write(self.folder / "bin" / "dkg", stand_in(RECORDED_VERSION, self.interpreter), 0o755)
        self.behave()
        self.faucet = self.enter_context(ScriptedServer(pay))
        self.registry = self.enter_context(ScriptedServer(self._publish))
        self.port = self.reserve_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.callback(self.kill_daemons)
        self.environment = {
            "PATH": os.pathsep.join([str(self.command.parent), home.environ()["PATH"]]),
            "npm_config_registry": self.registry.url,
        }

    def reserve_port(self):
        """Bound but not listening: a daemon may take the port, and no other test is given it."""
        holder = self.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        if sys.platform != "linux":  # elsewhere it cannot be shared
            with holder:
                return holder.getsockname()[1]
        return holder.getsockname()[1]

    def arguments(self, environment=None, **arguments):
        environment = {**self.environment, **(environment or {})}
        return {"port": self.port, "faucet_url": self.faucet.url, "environment": environment, **arguments}

    def run(self, **arguments):
        return modules.run_module("dkg_node", self.home, **self.arguments(**arguments))

    def converge(self, **arguments):
        return modules.converge("dkg_node", self.home, **self.arguments(**arguments))

    def refusal(self, **arguments):
        return modules.refusal("dkg_node", self.home, **self.arguments(**arguments))

    def behave(self, **behaviour):
        write(self.folder / "behaviour.json", behaviour)

    def logged(self, name):
        path = self.folder / name
        return path.read_text().split() if path.exists() else []

    def processes(self):
        """Those of the stand-in's that live, by their last argument."""
        found = {}
        for pid in self.logged("pids"):
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(int(pid))
                if process.environ().get("HOME") == str(self.home.path):
                    found[process.cmdline()[-1]] = process
        return found

    def is_alive(self, pid):
        with contextlib.suppress(psutil.Error):
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        return False

    def kill_daemons(self):
        """As a power cut does, this leaves their files behind."""
        while processes := self.processes():
            for process in processes.values():
                kill(process)

    def hide_processes(self):
        """As in a container: nothing that runs here looks like a node. `dkg start` then waits for the API."""
        write(self.command, stand_in(RECORDED_VERSION, os.path.realpath(sys.executable)), 0o755)
        self.behave(start_waits=True)

    def by_hand(self, *arguments):
        environment = self.home.environ(**self.environment)
        return subprocess.run([self.command, *arguments], env=environment, capture_output=True, text=True, umask=0o022)

    def status(self, url=None):
        with exchange(url or self.url, "GET", "/api/status") as response:
            return json.load(response)

    def wallets(self, field):
        document = read_json(self.dkg_home / "wallets.json")
        return [wallet[field] for wallet in (document["adminWallet"], *document["wallets"])]

    def secrets(self):
        return [*self.wallets("privateKey"), (self.dkg_home / "auth.token").read_text().splitlines()[1]]

    def _publish(self, request):
        versions = {}
        for version in ("10.0.17", "10.0.18"):
            manifest = {"name": PACKAGE, "version": version, "bin": {"dkg": "dkg"}}
            tarball = _pack({"package.json": json.dumps(manifest), "dkg": stand_in(version, self.interpreter)})
            if request.path == f"/{version}.tar":
                return Reply(200, tarball)
            digest = base64.b64encode(hashlib.sha512(tarball).digest()).decode()
            dist = {"tarball": f"{self.registry.url}/{version}.tar", "integrity": f"sha512-{digest}"}
            versions[version] = {**manifest, "dist": dist}
        return Reply(200, {"name": PACKAGE, "versions": versions}) if "origintrail" in request.path else Reply(404, {})


def stand_in(version, interpreter):
    """`interpreter` is a link named `node` to a Python."""
    source = (ROOT / "tests" / "doubles" / "dkg_command.py").read_text()
    return f"#!{interpreter} -IS\n{source.replace(RECORDED_VERSION, version)}"


def kill(process):
    with contextlib.suppress(psutil.Error):
        process.kill()
        while process.status() != psutil.STATUS_ZOMBIE:
            os.sched_yield()


def pay(request, status_of=lambda _address, _coin: "success"):
    """The faucet's answer: two results for each wallet."""
    results = [
        {"chainId": f"base-{coin}", "address": address, "status": status_of(address, coin)}
        for address in request.body["wallets"]
        for coin in ("eth", "trac")
    ]
    return Reply(200, {"requestId": "r-1", "results": results})


def _pack(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()
