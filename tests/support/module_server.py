"""Runs the collection's modules under the target's Python, each in a fork, so that a run costs milliseconds.

Started by `modules.py`. It has to work on the oldest Python that we support.
"""

import importlib
import json
import os
import signal
import socket
import sys
import traceback
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

from ansible.module_utils import basic
from ansible.module_utils.common.json import Direction, get_module_decoder, get_module_encoder

_UTILS = "ansible_collections.dkg.fleet.plugins.module_utils"
_CHANGES = {"os.chmod", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink", "tempfile.mkstemp"}


def _is_change(event, arguments):
    if event == "request":
        return arguments[0] in ("POST", "PUT")
    return event in _CHANGES


def _die_before_change(number):
    """Of the changes inside a release folder or a package, all alike, only the first few and every 40th count."""
    repeats = 0

    def hook(event, arguments):
        nonlocal number, repeats
        if not _is_change(event, arguments):
            return
        path = str(arguments[0])
        is_inside_rmtree = event in ("os.remove", "os.rmdir") and not os.path.isabs(path)
        repeats = repeats + 1 if is_inside_rmtree or "/releases/" in path or "/tmp/dkg-fleet-" in path else 0
        if repeats <= 6 or repeats % 40 == 0:
            number -= 1
            if number == 0:
                os.kill(os.getpid(), signal.SIGKILL)

    def audited(connection, method, *arguments, **options):  # Python 3.9 raises no audit event for a request
        sys.audit("request", method)
        put_request(connection, method, *arguments, **options)

    put_request, HTTPConnection.putrequest = HTTPConnection.putrequest, audited
    sys.addaudithook(hook)


def _forbid_io_in_plans():
    """Every module run of every test holds the rule that a plan is made from what was observed."""
    engine = importlib.import_module(f"{_UTILS}._setup.engine")
    planning = []

    def refuse(event, arguments):
        if planning and event.startswith(("open", "os.", "socket.", "subprocess.", "shutil.")):
            stack = traceback.walk_stack(sys._getframe())
            is_import = any("importlib" in frame.f_code.co_filename for frame, _ in stack)
            assert is_import, f"Planning did I/O: {event} {arguments}"

    def audited(name, function):  # these raise no audit event of their own
        def call(*arguments, **options):
            refuse(f"os.{name}", arguments)
            return function(*arguments, **options)

        return call

    def look(observe, make_plan):
        observed = observe()
        planning.append(True)
        try:
            return make_plan(observed)
        finally:
            planning.clear()

    engine.look = look
    for name in ("stat", "lstat", "access"):
        setattr(os, name, audited(name, getattr(os, name)))
    sys.addaudithook(refuse)


def _answer_in_this_process(_folder, request, _timeout):
    """So that a kill reaches the runtime too. The playbooks' tests start it as a module does."""
    answer = importlib.import_module("dkg_fleet.module_api").answer(json.loads(json.dumps(request)))
    return json.loads(json.dumps(answer))


def _run(module, request):
    _forbid_io_in_plans()
    if not request["starts_runtime"]:
        importlib.import_module(f"{_UTILS}._setup.runtime").exchange = _answer_in_this_process
    os.environ.clear()
    os.environ.update(request["environment"])
    os.umask(request["umask"])
    if request["uid"] is not None:
        os.setgroups([])
        os.setgid(request["uid"])
        os.setuid(request["uid"])
    if request["kill_at"]:
        _die_before_change(request["kill_at"])
    basic._ANSIBLE_ARGS = json.dumps({"ANSIBLE_MODULE_ARGS": request["arguments"]}).encode()
    basic._ANSIBLE_PROFILE = "legacy"
    basic.HAS_SYSLOG = basic.has_journal = False
    module.main()


def _answer(connection):
    with connection.makefile("rb") as stream:
        request = json.loads(stream.readline())
    module = importlib.import_module(f"ansible_collections.dkg.fleet.plugins.modules.{request['module']}")
    if packed := request["arguments"].get("_libraries"):  # compiled once, rather than in each fork
        libraries = importlib.import_module(f"{_UTILS}._setup.libraries")
        libraries.provide(importlib.import_module(f"{_UTILS}._setup.module").unpack(packed))
        for name in ("tomli", *(f"yaml.{name}" for name in libraries.PYYAML_MODULES)):
            libraries.load(name)
    if os.fork():
        return
    os.dup2(connection.fileno(), 1)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        _run(module, request)
    except SystemExit:
        pass
    except BaseException:
        print(json.dumps({"crash": traceback.format_exc()}))
    sys.stdout.flush()
    os._exit(0)


def main():
    # A fork that has given up root may be unable to import, so what is loaded on first use is loaded now.
    "".encode("idna"), b"".decode("utf-8-sig")
    collection = Path(os.environ["PYTHONPATH"], "ansible_collections/dkg/fleet")
    sys.path.append(str(collection / "extension"))
    for folder, package in (("plugins/module_utils", _UTILS), ("extension/dkg_fleet", "dkg_fleet")):
        for path in (collection / folder).rglob("[!_]*.py"):
            name = ".".join([package, *path.relative_to(collection / folder).with_suffix("").parts])
            if not name.startswith(("dkg_fleet.hermes.", "dkg_fleet.prime.", "dkg_fleet.service.")):
                importlib.import_module(name)
    with suppress(ImportError):
        importlib.import_module("psutil")
    get_module_decoder("legacy", Direction.CONTROLLER_TO_MODULE)
    get_module_encoder("legacy", Direction.MODULE_TO_CONTROLLER)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener = socket.socket(fileno=int(sys.argv[1]))
    while True:
        with listener.accept()[0] as connection:
            _answer(connection)


if __name__ == "__main__":
    main()
