"""`systemctl --user` and `launchctl`, for one account and as far as we call them.

    manager = ServiceManager(folder, home)
    manager.environ                  # puts both on PATH, and names the runtime folder
    manager.set(is_logged_in=False)  # the manager cannot be reached
    manager.running                  # by file name, the content that each program was started with
    manager.calls

With `runs_programs`, a start really runs the unit's command. systemctl answers as systemd 252 did, which `make test-vm`
checks. launchctl answers as Apple documents it; nothing checks that. This file is also the two commands.
"""

import contextlib
import json
import os
import plistlib
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path


class ServiceManager:
    def __init__(self, folder, home, *, runs_programs=False):
        self._folder = folder
        (folder / "run").mkdir(parents=True)
        for name in ("systemctl", "launchctl"):
            command = shlex.join([sys.executable, "-IS", __file__, str(folder), name])
            (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            (folder / name).chmod(0o755)
        state = {"running": {}, "loaded": {}, "pids": {}, "calls": [], "is_logged_in": True, "fault": None}
        _save(folder, {**state, "home": str(home), "runs_programs": runs_programs})

    @property
    def environ(self):
        path = os.pathsep.join([str(self._folder), str(Path(sys.executable).parent), os.defpath])
        return {"PATH": path, "XDG_RUNTIME_DIR": str(self._folder / "run")}

    def __getattr__(self, name):
        return _load(self._folder)[name]

    def set(self, **changes):
        """`fault` is "cannot start" or "keeps ending"."""
        _save(self._folder, _load(self._folder) | changes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        state = _load(self._folder)
        for name in list(state["running"]):
            _stop(state, name)


def _load(folder):
    return json.loads((folder / "state.json").read_text())


def _save(folder, state):
    (folder / "state.json").write_text(json.dumps(state))


def _start(state, name, content, command, variables):
    state["running"][name] = content
    if state["runs_programs"]:
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        environment = {"HOME": state["home"], "PATH": os.defpath, **variables}
        state["pids"][name] = subprocess.Popen(command, env=environment, start_new_session=True, **quiet).pid


def _stop(state, name):
    state["running"].pop(name, None)
    if pid := state["pids"].pop(name, None):
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            os.kill(pid, signal.SIGTERM)
            while Path(f"/proc/{pid}/cmdline").read_bytes():  # empty for a zombie
                time.sleep(0.01)


def _systemctl(state, scope, verb, *arguments):
    if scope != "--user" or not os.environ.get("XDG_RUNTIME_DIR"):
        return 1, "Failed to connect to bus: No medium found"
    if not state["is_logged_in"]:
        return 1, "Failed to connect to bus: No such file or directory"
    if verb == "daemon-reload":
        state["loaded"] = {
            path.name: path.read_text() for path in Path(state["home"]).glob(".config/systemd/user/*.service")
        }
        return 0, ""
    name = arguments[-1]
    if verb == "show":
        running = "activating" if state["fault"] == "keeps ending" else "active"
        print(f"ActiveState={running if name in state['running'] else 'inactive'}")
    elif verb == "reset-failed":
        return 1, f"Failed to reset failed state of unit {name}: Unit {name} not loaded."
    elif name not in state["loaded"]:
        return 5, f"Failed to {verb} {name}: Unit {name} not found."
    elif verb == "stop":
        _stop(state, name)
    elif verb != "start" or state["fault"] == "cannot start":
        return 1, f"Job for {name} failed because the control process exited with error code."
    elif name not in state["running"]:
        content = state["loaded"][name]  # not the file's, until a reload
        command = [word.replace("$$", "$") for word in _words(content, "ExecStart=")]
        _start(state, name, content, command, dict(word.split("=", 1) for word in _words(content, "Environment=")))
    return 0, ""


def _words(content, key):
    values = (line.removeprefix(key) for line in content.splitlines() if line.startswith(key))
    return shlex.split(" ".join(values).replace("%%", "%"))


def _launchctl(state, verb, target, path=None):
    domain, _, label = target.partition(f"gui/{os.geteuid()}")
    name = f"{label.lstrip('/')}.plist"
    if domain or not state["is_logged_in"]:
        return 125, "Domain does not support specified action"
    if verb == "bootstrap":
        file = Path(path)
        if file.name in state["running"] or file.stat().st_mode & 0o022 or state["fault"] == "cannot start":
            return 5, "Bootstrap failed: 5: Input/output error"
        agent = plistlib.loads(file.read_bytes())
        _start(state, file.name, file.read_text(), agent["ProgramArguments"], agent["EnvironmentVariables"])
    elif label and name not in state["running"]:
        return (113, "Could not find service") if verb == "print" else (3, "Boot-out failed: 3: No such process")
    elif verb == "bootout":
        _stop(state, name)
    return 0, ""


def main(folder, program, *arguments):
    state = _load(Path(folder))
    state["calls"].append([program, *arguments])
    status, error = {"systemctl": _systemctl, "launchctl": _launchctl}[program](state, *arguments)
    _save(Path(folder), state)
    print(error, file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
