"""A stand-in for the `dkg` command, with a daemon that serves its status and shuts down. Standard library only.

It is one file, so that it can be the `bin` of an npm package. STAND_IN_FOLDER names a folder outside the home, where it
logs its calls and its daemons' pids, and reads `behaviour.json`:

    unready_probes   how many status requests get 503 first
    start_error      what `dkg start` prints, exiting with 1; likewise stop_error
    wallets          how many operational wallets a new node makes
"""

import json
import os
import sys
import time
from pathlib import Path

VERSION = "10.0.0-rc.10"
PEER_ID = "12D3KooWPVCp7nbEYf7PYZMRkWvHXLBLy2Mf1vfDreid7hzBL7LU"
NOT_RUNNING = "Daemon is not running. Start it with: dkg start"

HOME = Path(os.environ.get("DKG_HOME") or Path.home() / ".dkg")
FOLDER = Path(os.environ["STAND_IN_FOLDER"])
BEHAVIOUR = json.loads((FOLDER / "behaviour.json").read_text())


def log(name, line):
    with (FOLDER / name).open("a") as stream:
        print(line, file=stream)


def living_pid():
    try:
        pid = int((HOME / "daemon.pid").read_text())
        os.kill(pid, 0)
    except (OSError, ValueError):
        return None
    return pid


def create(name, text, mode=0o666):
    if not (HOME / name).exists():
        (HOME / name).touch(mode)
        (HOME / name).write_text(text)


def token():
    return (HOME / "auth.token").read_text().splitlines()[1]


def wallet():
    return {"address": f"0x{os.urandom(20).hex().upper()}", "privateKey": f"0x{os.urandom(32).hex()}"}


def serve(config):
    from http.server import BaseHTTPRequestHandler, HTTPServer

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            log("probes", self.headers["Authorization"])
            server.probes += 1
            is_ready = self.path == "/api/status" and server.probes > BEHAVIOUR.get("unready_probes", 0)
            self.answer(200 if is_ready else 503, {"name": config["name"], "peerId": PEER_ID} if is_ready else {})

        def do_POST(self):
            server.is_ending = self.path == "/api/shutdown" and self.headers["Authorization"] == f"Bearer {token()}"
            self.answer(200 if server.is_ending else 401, {"ok": server.is_ending})

        def answer(self, status, body):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    create("auth.token", f"# DKG node API token \u2014 treat this like a password\n{os.urandom(21).hex()}_\n", 0o600)
    wallets = {"adminWallet": wallet(), "wallets": [wallet() for _ in range(BEHAVIOUR.get("wallets", 3))]}
    create("wallets.json", json.dumps(wallets), 0o600)
    create("daemon.log", "")
    with HTTPServer(("127.0.0.1", config["apiPort"]), Handler) as server:
        server.probes, server.is_ending = 0, False
        (HOME / "api.port").write_text(str(server.server_port))
        while not server.is_ending:
            server.handle_request()
    (HOME / "api.port").unlink()
    (HOME / "daemon.pid").unlink()


def start():
    if not (HOME / "config.json").exists():
        return 'No config found. Run "dkg init" first.'
    if pid := living_pid():
        return f'Daemon already running (PID {pid}). Use "dkg stop" first.'
    config = json.loads((HOME / "config.json").read_text(encoding="utf-8-sig"))
    if config["apiPort"] == 9200:
        return "A test must not use the default port"
    if os.fork():
        os.wait()  # like the real one, it succeeds once there is a process, before the API is up
        return None
    os.setsid()
    if pid := os.fork():
        log("pids", pid)
        (HOME / "daemon.pid").write_text(str(pid))
        os._exit(0)
    for descriptor in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return serve(config)


def status():
    if not living_pid():
        return NOT_RUNNING
    name = json.loads((HOME / "config.json").read_text())["name"]
    rows = {"Node": name, "Role": "edge", "Network": "7449c543ff04a550", "PeerId": PEER_ID, "Uptime": "37s"}
    for label, value in {**rows, "Peers": 0, "Relay": "not connected"}.items():
        print(f"  {label + ':':11}{value}")
    return None


def stop():
    from http.client import HTTPConnection

    if not (HOME / "api.port").exists():
        return NOT_RUNNING
    connection = HTTPConnection("127.0.0.1", int(os.environ.get("DKG_API_PORT") or (HOME / "api.port").read_text()))
    connection.request("POST", "/api/shutdown", headers={"Authorization": f"Bearer {token()}"})
    if connection.getresponse().status != 200:
        return "Unauthorized"
    print("Daemon stopping...")
    while (HOME / "daemon.pid").exists():
        time.sleep(0.005)
    return print("Stopped.")


if __name__ == "__main__":
    [verb] = sys.argv[1:]
    log("calls", verb)
    verbs = {"--version": lambda: print(VERSION), "start": start, "status": status, "stop": stop}
    sys.exit(BEHAVIOUR.get(f"{verb}_error") or verbs[verb]())
