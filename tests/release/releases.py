"""The releases, taken from git history, and today's tree, behind one interface."""

import contextlib
import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.support.homes import ROOT, Home
from tests.support.modules import Result, run_module
from tests.support.playbooks import TARGET_PYTHON, Controller

WHERE = "import dkg, dkg_fleet, json; print(json.dumps(dkg_fleet.__path__[0]))"  # for in_skill
COMMITS = {"1.0.0": "fa7a2a6", "1.1.0": "80f607e"}

# Runs in the released tree, with the module runner that was released with it.
_RELAY = """
import json, pathlib, sys
from tests.support.homes import Home
from tests.support.modules import run_module
for name, home, arguments in map(json.loads, sys.stdin):
    print(json.dumps(run_module(name, Home(pathlib.Path(home)), **arguments)), flush=True)
"""


@dataclass(frozen=True)
class Release:
    root: Path
    run_module: Callable

    def run(self, name, home, **arguments):
        return self.run_module(name, home, **arguments).succeeded()

    def controller(self, folder):
        return Controller(folder / f"controller-{self.root.name}", self.root)


TODAY = Release(ROOT, run_module)


def _first_commit_of(version):
    """A commit cannot name itself."""
    command = ["git", "log", "--reverse", "--format=%H", f"-Sversion: {version}", "--", "galaxy.yml"]
    return subprocess.check_output(command, cwd=ROOT, text=True).split()[0]


@contextlib.contextmanager
def released(version, folder):
    commit = COMMITS.get(version) or _first_commit_of(version)
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    assert archive.returncode == 0, f"These tests need commit {commit}: run `git fetch --unshallow`. {archive.stderr}"
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    # Without TARGET_PYTHON, since 1.0.0 needs PyYAML on the target.
    options = {"cwd": folder, "env": Home(folder).environ(PYTHONPATH="extension"), "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", _RELAY], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
    ) as relay:

        def run(name, home, **arguments):
            print(json.dumps([name, str(home.path), arguments]), file=relay.stdin, flush=True)
            result = json.loads(relay.stdout.readline())
            return result and Result(result)

        yield Release(folder, run)


def in_skill(home, code):
    """The value that `code` prints as JSON, in a Python that has the installed skill and nothing else of ours."""
    environment = home.environ(PYTHONPATH=str(home.agent_dir / "skills/dkg/src"), PYTHONDONTWRITEBYTECODE="1")
    return json.loads(subprocess.check_output([TARGET_PYTHON, "-c", code], env=environment, cwd=home.path))


def call_tool(home, name, *arguments):
    return in_skill(home, f"import asyncio, json, dkg; print(json.dumps(asyncio.run(dkg.{name}(*{arguments!r}))))")
