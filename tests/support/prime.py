"""prime_adapter and prime_health, as the tests call them."""

import functools
import os

from tests.support import modules
from tests.support.homes import read_json, write

run = functools.partial(modules.run_module, "prime_adapter")
converge = functools.partial(modules.converge, "prime_adapter")
refusal = functools.partial(modules.refusal, "prime_adapter")


def health(home, **arguments):
    """The result, with `failing`: the checks that failed, by name."""
    result = modules.run_module("prime_health", home, **arguments)
    result.failing = {check["name"]: check for check in result.get("checks", ()) if not check["ok"]}
    assert all(check["fix"] for check in result.failing.values())
    return result


def extensions(home):
    return read_json(home.settings)["extensions"]


def backups(home):
    return sorted(home.agent_dir.glob("settings.json.bak.*"))


def without_backups(snapshot):
    return {path: entry for path, entry in snapshot.items() if ".json.bak." not in path}


def round_trip(home, **arguments):
    """Install and remove, leaving nothing but the backup. Returns the settings as they were in between."""
    before = home.snapshot()
    converge(home, **arguments)
    installed = home.settings.read_bytes()
    converge(home, state="absent", **arguments)
    assert without_backups(home.snapshot()) == before
    return installed


def write_descriptor(home, session_id, **fields):
    started = {"startedAt": "2026-08-12T09:32:11.482Z", "pid": os.getpid()}
    return write(home.sessions / f"{session_id}.json", {"sessionId": session_id, **started, **fields})
