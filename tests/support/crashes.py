"""Killing a module, or a function of the runtime, before each of its changes in turn."""

import itertools
import os
import shutil
import sys
import time
from contextlib import suppress

from tests.support.modules import run_module

_STEPS = {"sqlite3.connect", "http.client.send", "os.rename", "os.remove"}


def is_killed(work, before_step):
    """Do `work` in a process that dies before its Nth transaction or request, with no chance to clean up."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, 9)
        return status == 9
    steps = itertools.count(1)
    sys.addaudithook(lambda event, _: event in _STEPS and next(steps) == before_step and os._exit(9))
    with suppress(BaseException):
        work()
        os._exit(0)
    return os._exit(1)


def killed_runs(name, home, *, reset=lambda: None, **arguments):
    """Put the home back as it was, call `reset`, and kill a run one change later; yields until a run survives."""
    saved = copy_of(home, "before")
    for number in itertools.count(1):
        put_back(saved, home)
        reset()
        if run_module(name, home, kill_at=number, **arguments) is not None:
            assert number > 1, "The run changed nothing"
            return
        yield number


def keep_the_release_installed(home):
    """Its steps are the same for every agent and journey, and tests/modules/account kills a run before each."""
    run_module("codex_adapter", home, config={"daemon_url": None, "dkg_home": "~/no-node"}).succeeded()


def copy_of(home, label):
    copy = home.path.with_name(f"{home.path.name}-{label}")
    shutil.rmtree(copy, ignore_errors=True)
    return shutil.copytree(home.path, copy, symlinks=True)


def put_back(copy, home):
    shutil.rmtree(home.path)
    shutil.copytree(copy, home.path, symlinks=True)


def age(path, seconds):
    """Make a file or a lock older, in place of waiting."""
    then = time.time() - seconds
    os.utime(path, (then, then))


def litter(home):
    return [path for path in home.snapshot() if path.endswith((".tmp", ".lock", ".parked.json"))]
