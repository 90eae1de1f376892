"""Running a module's documented examples, and seeing what the target logs meanwhile."""

import importlib

import yaml

from tests.support.homes import write

_SYSLOG_TAP = """
import sys

def tap(event, arguments):
    if event == "syslog.syslog":
        with open({path!r}, "a") as log:
            print(arguments[1], file=log)

sys.addaudithook(tap)
"""


def examples_play(module, *, then=(), **defaults):
    """A play of the module's EXAMPLES. The `defaults` aim them at the test's own servers."""
    tasks = yaml.safe_load(importlib.import_module(f"plugins.modules.{module}").EXAMPLES)
    module_defaults = {f"dkg.fleet.{module}": defaults}
    return {"hosts": "all", "gather_facts": False, "module_defaults": module_defaults, "tasks": [*tasks, *then]}


def tap_syslog(folder):
    """The environment that makes a target's Python copy its syslog lines to a file, and that file."""
    log = write(folder / "syslog", "")
    write(folder / "sitecustomize.py", _SYSLOG_TAP.format(path=str(log)))
    return {"PYTHONPATH": str(folder)}, log
