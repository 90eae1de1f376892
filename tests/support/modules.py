"""Calling a module as a task does, action plugin included, without the second that a playbook takes to start.

result = run_module("prime_adapter", home, state="absent")       # `result["status"]`, `result.warnings`
result = converge("prime_adapter", home)                         # also proves check mode and idempotence
message = refusal("prime_adapter", home)                         # also proves that nothing was written
"""

import atexit
import functools
import json
import os
import re
import socket
import subprocess
import tempfile
from copy import deepcopy
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import ansible
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from plugins.module_utils._agents import modules as agents
from plugins.module_utils._setup.module import pack
from plugins.module_utils._shared.errors import DkgError
from plugins.plugin_utils._action import action_of, without_nulls
from plugins.plugin_utils._payload import VERSION, sources_in
from tests.support.homes import ROOT
from tests.support.playbooks import TARGET_PYTHON, link_collection
from tests.support.workers import await_worker


class Result(dict):
    @property
    def failed(self):
        return self.get("failed", False)

    @property
    def warnings(self):
        return " ".join(one if isinstance(one, str) else one["event"]["msg"] for one in self.get("warnings", ()))

    def succeeded(self):
        assert not self.failed, self["msg"]
        return self


class Sent:
    """What goes with each call in place of today's release."""

    payload = None


def payload_of(files):
    return pack({"version": VERSION, "files": files})


@functools.cache
def loaders_only():
    """A release that takes a tenth of the time to install, for the tests that run none of its code."""
    files = sources_in(ROOT / "extension")
    is_code = re.compile(r"dkg_fleet/(?!__init__)|prime/(?!skill/|loader.ts|index.ts)").match
    return payload_of({name: text for name, text in files.items() if not is_code(name)})


def run_module(
    module, home, *, check=False, environment=None, umask=0o022, uid=None, kill_at=None, starts_runtime=False, **given
):
    """With `kill_at`, the module is killed just before its Nth change to a file or the node, and None comes back."""
    try:
        arguments = action_of(module).prepare(module, without_nulls(given))
    except DkgError as error:
        return Result(failed=True, msg=str(error))
    if Sent.payload and "_payload" in arguments:
        arguments["_payload"] = Sent.payload
    request = {
        "starts_runtime": starts_runtime,
        "module": module,
        "arguments": {**arguments, "_ansible_check_mode": check, "_ansible_diff": True},
        "environment": home.environ(**(environment or {})),
        "umask": umask,
        "uid": uid,
        "kill_at": kill_at,
    }
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as reply:
        connection.connect(_server())
        connection.sendall(json.dumps(request).encode() + b"\n")
        output = reply.read()
    if kill_at and not output:
        return None
    result = Result(json.loads(output))
    assert "crash" not in result, result["crash"]
    return result


def run_here(module, home, **given):
    """An agent's adapter or health module in this process, for a test that patches its code. Returns the Outcome."""
    name, _, kind = module.partition("_")
    spec, work = (agents.adapter_spec, agents.converge) if kind == "adapter" else (agents.health_spec, agents.report)
    # Ansible fills in an option's default in place, which would change the table for later tests.
    params = (
        ArgumentSpecValidator(deepcopy(spec(name)))
        .validate(action_of(module).prepare(module, given))
        .validated_parameters
    )
    with mock.patch.dict(os.environ, home.environ(), clear=True):
        return work(SimpleNamespace(params=params, check_mode=False), name)


def converge(name, home, **arguments):
    """Check mode writes nothing and predicts the run, and a second run finds nothing to do.

    It compares the whole home, so no agent may be running there: a gateway writes logs and heartbeats at any time.
    """
    await_worker(home)
    before = home.snapshot()
    predicted = run_module(name, home, check=True, **arguments).succeeded()
    assert home.snapshot() == before
    result = run_module(name, home, **arguments).succeeded()
    for key in ("changed", "steps", "status", "restore", "diff"):
        assert predicted.get(key) == result.get(key), key
    await_worker(home)
    after = home.snapshot()
    again = run_module(name, home, **arguments).succeeded()
    assert [step for one in again.get("agents", [again]) for step in one["steps"]] == []
    assert home.snapshot() == after
    return result


def refusal(name, home, **arguments):
    """The message with which check mode and the real run both refuse, having written nothing."""
    await_worker(home)
    before = home.snapshot()
    results = [run_module(name, home, check=check, **arguments) for check in (True, False)]
    assert all(result.failed for result in results), results
    assert results[0]["msg"] == results[1]["msg"]
    assert home.snapshot() == before
    return results[1]["msg"]


@functools.cache
def _server():
    scratch = tempfile.TemporaryDirectory(prefix="modules-")
    folder = link_collection(Path(scratch.name))
    (folder / "ansible").symlink_to(Path(ansible.__file__).parent)
    address = str(folder / "socket")
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        process = subprocess.Popen(
            [TARGET_PYTHON, Path(__file__).with_name("module_server.py"), str(listener.fileno())],
            env={"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": "1", "LC_ALL": "C.UTF-8"},
            cwd="/",
            pass_fds=[listener.fileno()],
        )

    @atexit.register
    def stop():
        process.kill()
        process.wait()
        scratch.cleanup()

    return address
