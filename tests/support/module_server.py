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

from ansible.module_utils import basic
from ansible.module_utils.common.json import Direction, get_module_decoder, get_module_encoder

_CHANGES = {"os.chmod", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink", "tempfile.mkstemp"}


def _is_change(event, arguments):
    if event == "http.client.send":
        return bytes(arguments[1]).startswith((b"POST ", b"PUT "))
    return event in _CHANGES


def _die_before_change(number):
    def hook(event, arguments):
        nonlocal number
        if _is_change(event, arguments):
            number -= 1
            if number == 0:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def _run(module, request):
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
    if "_pyyaml" in request["arguments"]:  # compiled once, rather than in each fork
        module.pyyaml.provide(request["arguments"]["_pyyaml"])
        module.pyyaml.library()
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
    get_module_decoder("legacy", Direction.CONTROLLER_TO_MODULE)
    get_module_encoder("legacy", Direction.MODULE_TO_CONTROLLER)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener = socket.socket(fileno=int(sys.argv[1]))
    while True:
        with listener.accept()[0] as connection:
            _answer(connection)


if __name__ == "__main__":
    main()
