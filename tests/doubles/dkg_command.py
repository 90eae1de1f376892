"""A stand-in for the `dkg` command: a supervisor, and a worker that serves its status. Standard library only.

It is one file, so that it can be the `bin` of an npm package. Its processes have the real ones' command lines if its
interpreter is reached through a link named `node`. In the folder `stand-in` beside HOME, if there is one, it logs its
calls and its pids, and reads `behaviour.json`:

    unready_probes   how many status requests get 503 first
    start_error      what `dkg start` prints, exiting with 1; likewise stop_error
    slow_boot        `dkg start` gives up before the worker begins, as the real one does after 15 seconds
    start_waits      `dkg start` waits for the port too, as the real one does for 15 seconds
    retry_seconds    the supervisor's pause after a crash
    crashes          the worker ends at once
    ignores_sigterm  the worker does
    reported_version what the status says, whatever the command's version is
    rest_of_api      the port and the token of the node's double, which then gets every other request
    wallets          how many operational wallets a new node makes
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

VERSION = "10.0.0-rc.10"
PEER_ID = "12D3KooWPVCp7nbEYf7PYZMRkWvHXLBLy2Mf1vfDreid7hzBL7LU"
NOT_RUNNING = "Daemon is not running. Start it with: dkg start"

HOME = Path(os.environ.get("DKG_HOME") or Path.home() / ".dkg")
FOLDER = Path.home().with_name("stand-in")
BEHAVIOUR = json.loads((FOLDER / "behaviour.json").read_text()) if FOLDER.is_dir() else {}


def log(name, line):
    if FOLDER.is_dir():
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


def publish(name, number):
    """Whole at once, since a test takes the file's being there for the end of the start."""
    (HOME / f"{name}.new").write_text(str(number))
    (HOME / f"{name}.new").rename(HOME / name)


def read_config():
    return json.loads((HOME / "config.json").read_text(encoding="utf-8-sig"))


def token():
    return (HOME / "auth.token").read_text().splitlines()[-1]


def wallet():
    return {"address": f"0x{os.urandom(20).hex().upper()}", "privateKey": f"0x{os.urandom(32).hex()}"}


def spawn(verb, **options):
    pid = os.posix_spawn(sys.executable, [sys.executable, "-IS", __file__, verb], os.environ, **options)
    log("pids", pid)
    return pid


def shut_down(*_):
    for name in ("daemon.pid", "api.port"):
        (HOME / name).unlink(missing_ok=True)
    os._exit(0)


def work():
    if BEHAVIOUR.get("crashes"):
        return 1
    signal.signal(signal.SIGTERM, signal.SIG_IGN if BEHAVIOUR.get("ignores_sigterm") else shut_down)
    publish("daemon.pid", os.getpid())
    create("auth.token", f"# DKG node API token \u2014 treat this like a password\n{os.urandom(21).hex()}_\n", 0o600)
    wallets = {"adminWallet": wallet(), "wallets": [wallet() for _ in range(BEHAVIOUR.get("wallets", 3))]}
    create("wallets.json", json.dumps(wallets), 0o600)
    create("agent-key.bin", os.urandom(16).hex(), 0o600)
    create("daemon.log", "")
    return serve(read_config())


def relay(one, other):
    import select

    while True:
        for source in select.select([one, other], [], [])[0]:
            if not (data := source.recv(65536)):
                return
            (other if source is one else one).sendall(data)


def serve(config):
    import socket

    status = {"name": config["name"], "version": BEHAVIOUR.get("reported_version", VERSION), "peerId": PEER_ID}
    listener, probes = socket.create_server(("127.0.0.1", config["apiPort"])), 0
    publish("api.port", listener.getsockname()[1])
    while True:
        with listener.accept()[0] as connection:
            received = connection.recv(65536)
            request, *lines = received.decode(errors="replace").split("\r\n")
            bearer = next((line.split()[-1] for line in lines if line.startswith("Authorization:")), None)
            is_ending = request.startswith("POST /api/shutdown ") and bearer == token()
            if request.startswith("GET /api/status "):
                log("probes", bearer)
                probes += 1
                code, body = (200, status) if probes > BEHAVIOUR.get("unready_probes", 0) else (503, {})
            elif "rest_of_api" in BEHAVIOUR and not is_ending:
                port, its_token = BEHAVIOUR["rest_of_api"]
                with socket.create_connection(("127.0.0.1", port)) as double:
                    double.sendall(received.replace(f"Bearer {token()}".encode(), f"Bearer {its_token}".encode()))
                    relay(connection, double)
                continue
            else:
                code, body = (200, {"ok": True}) if is_ending else (401, {})
            connection.send(f"HTTP/1.0 {code} \r\n\r\n{json.dumps(body)}".encode())
        if is_ending:
            shut_down()


def supervise(worker_verb="daemon-worker", workers=None):
    """Five crashes end it. Only in the foreground does it pass SIGTERM on."""
    workers = [] if workers is None else workers
    time.sleep(0.5 if BEHAVIOUR.get("slow_boot") else 0)
    for _ in range(5):
        workers.append(spawn(worker_verb))
        if os.waitpid(workers[-1], 0)[1] == 0:
            return 0
        workers.pop()
        time.sleep(BEHAVIOUR.get("retry_seconds", 0))
    return 1


def supervise_in_foreground():
    def end(*_):
        for pid in workers:
            os.kill(pid, signal.SIGTERM)
            os.waitpid(pid, 0)
        os._exit(0)

    workers = []
    signal.signal(signal.SIGTERM, end)
    log("pids", os.getpid())
    return supervise("daemon-foreground-worker", workers)


def start(foreground=None):
    if not (HOME / "config.json").exists():
        return 'No config found. Run "dkg init" first.'
    if pid := living_pid():
        return f'Daemon already running (PID {pid}). Use "dkg stop" first.'
    if read_config()["apiPort"] == 9200 and FOLDER.is_dir():
        return "A test must not use the default port"
    if foreground:
        return supervise_in_foreground()
    quiet = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_RDWR, 0) for descriptor in range(3)]
    supervisor = spawn("daemon-supervisor", file_actions=quiet, setpgroup=0)
    while not living_pid() or (BEHAVIOUR.get("start_waits") and not (HOME / "api.port").exists()):
        if BEHAVIOUR.get("slow_boot") or os.waitpid(supervisor, os.WNOHANG)[0]:
            return f"Daemon did not start within 15s. Check logs: {HOME / 'daemon.log'}"
        time.sleep(0.01)
    return None


def status():
    if not living_pid():
        return NOT_RUNNING
    rows = {"Node": read_config()["name"], "Role": "edge", "Network": "7449c543ff04a550", "PeerId": PEER_ID}
    for label, value in {**rows, "Uptime": "37s", "Peers": 0, "Relay": "not connected"}.items():
        print(f"  {label + ':':11}{value}")
    return None


def stop():
    from http.client import HTTPConnection

    if not (os.environ.get("DKG_API_PORT") or (HOME / "api.port").exists()):
        return NOT_RUNNING
    connection = HTTPConnection("127.0.0.1", int(os.environ.get("DKG_API_PORT") or (HOME / "api.port").read_text()))
    connection.request("POST", "/api/shutdown", headers={"Authorization": f"Bearer {token()}"})
    if connection.getresponse().status != 200:
        return "Unauthorized"
    print("Daemon stopping...")
    while (HOME / "api.port").exists():
        time.sleep(0.005)
    return print("Stopped.")


if __name__ == "__main__":
    verb, *flags = sys.argv[1:]
    verbs = {"--version": lambda: print(VERSION), "start": start, "status": status, "stop": stop}
    hidden = {"daemon-supervisor": supervise, "daemon-worker": work, "daemon-foreground-worker": work}
    if verb in verbs:
        log("calls", "".join(sys.argv[1:]))
    sys.exit(BEHAVIOUR.get(f"{verb}_error") or {**verbs, **hidden}[verb](*flags))
