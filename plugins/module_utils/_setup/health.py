"""The one health check: it examines any number of an account's agents side by side, under one deadline."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from .._shared import disk, earlier_files
from .._shared.config import understood
from .._shared.errors import DkgError, Fault
from .._shared.text import Json, as_object
from . import drift
from .account import Account
from .checks import STATUSES, Check, Finding, Skipped
from .file_steps import Tree
from .flags import FLAG_REASONS, NO_VERSIONS, Install, reasons_to_flag
from .installed import Installed
from .installs import find_installs, installed_in
from .module import Outcome
from .node_checks import NodeChecks
from .probes import IMPORT_LOCK, LONGEST_TIMEOUT_SECONDS, Cache, Deadline, Probe
from .release import LAUNCHER, LOAD_FAILURE, AccountFiles, Release
from .resources import Adapter, Context
from .runtime import Runtime
from .trial import Trial
from .user_file import UnreadableFileError

# What some builds of Python leave out.
_PYTHON_TRIAL = """import sys, _socket, fcntl, unicodedata, zlib; print(sys.executable, flush=True)
import _sqlite3; _sqlite3.connect(":memory:").execute("CREATE VIRTUAL TABLE probe USING fts5(terms)")"""
_FTS5_ADVICE = "Install a Python 3.9 or later whose SQLite has FTS5, such as the system's own or python.org's."
_RUNTIME_START_SECONDS = 10  # on top of the deadline, which the runtime keeps to itself once it runs
_NODE_DOWN = Fault(
    "The DKG node does not answer or takes no token, so it gets no copy of memory. The agents go on from the store.",
    "Start it with `dkg start`, or correct daemon_url or dkg_home. `dkg-fleet status` says more.",
)


class PythonTrial(NamedTuple):
    python: str  # empty unless it is usable
    cause: str  # of a failure; with a usable Python, that is the lack of FTS5


class Examination:
    """Of one agent. Its adapter fills in what only it can tell."""

    def __init__(self, kind: type[Adapter], context: Context, deadline: Deadline, *, check_mode: bool) -> None:
        self.context, self.deadline, self.check_mode, self._kind = context, deadline, check_mode, kind
        self.installed, self.layout, self.options = context.installed, context.installed.layout, context.options
        self._is_installed = drift.installed_check(self.installed)

        self.result: Json = {}
        self.is_running = False
        self.agent_version: str | None = None
        self.variables: Mapping[str, str] = {}  # of the agent's .env, if they override dkg.json
        self.python: PythonTrial | None = None  # that recall runs on
        self.trials: Callable[[], list[Trial]] | None = None  # by which the agent loads the release
        self.other_folders: list[Path] = []  # where this agent usually is
        self.uses_node = self.installed.config_as_installed.get("use_node") is not False
        self._memory: Callable[[], Json] = dict  # the runtime's answer, for all the agents

    @property
    def is_connected(self) -> bool:
        return self._is_installed.ok

    @property
    def have_hooks_run(self) -> bool:
        """Before an upgrade, a folder shows that."""
        has_folder = self.layout.state_dir / earlier_files.PROMPTS in self.installed.tree
        return has_folder or bool(self._own_memory.get("hooks_have_run"))

    @property
    def _own_memory(self) -> Json:
        return as_object(self._memory().get("agents", {}).get(str(self.layout.config)))

    @cached_property
    def node(self) -> NodeChecks:
        return NodeChecks(self.context.node, self._kind.node_id, self.deadline, self.context.cache)

    def python_checks(self) -> Iterator[Check]:
        """For an agent whose runtime is started through the release's launcher."""
        folder = self.installed.release_folder(self.context.account.paths)
        if folder and os.path.isfile(launcher := folder / LAUNCHER):  # `files` reports a lost one
            work = partial(try_python, ["/bin/sh", launcher], self.deadline.left)
            self.python = trial = self.context.cache.get(launcher, work)
            fault = Fault(f"Memory is off, since it has no usable Python. {trial.cause}", self.layout.rerun)
            yield Check.of("python", [] if trial.python else [fault], f"Memory runs on {trial.python}.")

    def run(self, memory: Probe[Json], node_checks: NodeCheck) -> Outcome:
        self._memory = memory.result
        try:
            if self.is_connected:
                return self._examine(node_checks)
            return self._outcome(self._examine_unconnected(), None, is_paused=False)
        except (DkgError, OSError) as error:
            return Outcome.of_error(error)

    def _examine_unconnected(self) -> list[Finding]:
        try:
            adapter = self._kind(self.context)
        except DkgError:  # a file that cannot be read holds nothing that the agent could load
            return [self._is_installed]
        is_removed = self._is_installed.means != "drifted"
        leftovers = [check for resource in adapter.resources for check in resource.leftovers()] if is_removed else []
        is_installed = replace(self._is_installed, means="drifted") if leftovers else self._is_installed
        return [is_installed, *leftovers, *adapter.examine_unconnected(self)]

    def _examine(self, node_checks: NodeCheck) -> Outcome:
        installed, context, node = self.installed, self.context, self.node if self.uses_node else None
        findings: list[Finding] = [self._is_installed, drift.config_check(installed)]
        try:
            adapter = self._kind(context)
        except UnreadableFileError as error:
            unreadable = Check.of("settings", [Fault(str(error), self.layout.rerun)], "", means="drifted")
            return self._outcome([*findings, unreadable], Install(installed), is_paused=False)
        own = list(adapter.examine(self))  # first, so that its probes start before anything is waited for
        tree = Tree({path: inode for one in (installed, *adapter.resources) for path, inode in one.tree.items()})  # type: ignore[attr-defined]
        install = Install(installed, self.agent_version, node.version if node else None, self.variables)
        findings += [
            *(node.access_findings() if node else ()),
            *(check for resource in adapter.resources for check in resource.checks(self)),
            drift.files_check(installed, tree, context.account),
            drift.modes_check(installed, tree, context.account),
            drift.command_check(installed, context.account),
            *own,
            *self._store_checks(),
            *(self._node_checks(install, node_checks) if node else ()),
            *self._load_checks(),  # last, as it outlasts the deadline
        ]
        return self._outcome(findings, install, is_paused=self._memory().get("is_paused", False))

    def _store_checks(self) -> Iterator[Finding]:
        """A recall that was late may be so no longer, so it does not degrade the status."""
        answer, own = self._memory(), self._own_memory
        if "error" in answer:
            yield Check.of("store", [Fault(answer["error"], self.layout.rerun)], "")
            return
        yield Check.of("store", [Fault(*one) for one in own["store_faults"]], "The store can be read and written.")
        unread = [Fault(*one) for one in own["transcript_faults"]]
        yield Check.of("transcripts", unread, "No turn has been missed for want of a reader.")
        if (trial := self.python) and trial.python and trial.cause:
            detail = f"Memory is off, since {trial.python} has no SQLite with FTS5 ({trial.cause})."
            yield Check.of("recall", [Fault(detail, _FTS5_ADVICE)], "")
        else:
            late = Fault(
                "The last recall was cut short by its deadline.", "That happens when the machine is very busy."
            )
            yield Check.of(
                "recall", [late] * own["was_late"], "No session has reported trouble with recall.", means=None
            )
        error, fix = answer["choices_error"], "That file is the developer's, so no playbook changes it: tell them."
        yield Check.of("choices", [Fault(error, fix)] if error else [], "The developer's choices can be read.")

    def _node_checks(self, install: Install, of_home: NodeCheck) -> Iterator[Finding]:
        dkg_home = self.context.node.dkg_home
        if own := self._own_memory:
            yield self._replica_check(own)
            yield from _backlog_checks(own["backlog"], has_trouble=own["has_trouble"])
        yield from self._team_checks(install.policy.get("team_graphs"))
        yield from self.context.cache.get(dkg_home, lambda: list(of_home(dkg_home)))

    def _replica_check(self, own: Json) -> Finding:
        if not own["has_answered"] and self.node.is_faulted:
            return Skipped("memory", "the node cannot be asked")
        faults = [Fault(*own["fault"])] if own["fault"] else [] if own["has_answered"] else [_NODE_DOWN]
        return Check.of("memory", faults, "The node can be read and written, and so keeps a copy of memory.")

    def _team_checks(self, graphs: list[str] | None) -> list[Finding]:
        if not graphs:
            return []
        with IMPORT_LOCK:  # each import adds to the time of every run
            from .teams import team_checks

        return team_checks(self.context.node, graphs, self.deadline)

    def _load_checks(self) -> Iterator[Check]:
        """Whether the release loaded when it was last tried, which with load_release is now."""
        folder, agent = self.installed.release_folder(self.context.account.paths), self.layout.connection.agent
        if folder is None:
            return
        obstacles = []  # to a trial, which say nothing against the release
        if self.trials and self.options.get("load_release") and not (self.check_mode or self.installed.has_own_release):
            with IMPORT_LOCK:
                from .trial import run_trials

            obstacles = run_trials(folder, agent, self.trials(), self.context.cache)
        names = (name for name in disk.names_in(folder) if name.startswith(LOAD_FAILURE))
        notes = (disk.read_text(folder / name) for name in names if name.partition("@")[2] in ("", agent))
        errors = (" ".join(note.replace(f"{folder}/", "").split())[:400] for note in notes)
        fix = (
            "Run dkg.fleet.rollout, which mends the files and loads them again. If it fails, roll out another release."
        )
        faults = [Fault(f"The release did not load. {error}", fix) for error in errors]
        yield Check.of(
            "load", faults or obstacles, "No load of this release has failed.", means="degraded" if faults else None
        )

    def _outcome(self, findings: list[Finding], install: Install | None, *, is_paused: bool) -> Outcome:
        expected, require = self.options["_expected"], self.options["require"]
        checks = _merged([one for one in findings if isinstance(one, Check)], is_gate=bool(expected.get("is_gate")))
        failures = [check.means for check in checks if not check.ok and check.means]
        status = max(failures, key=STATUSES.index, default="ready" if self.is_running else "idle")
        flags = reasons_to_flag(install, expected, self.context.release)
        if is_paused:  # of the developer's choices, the operator learns only this
            flags["paused"] = FLAG_REASONS["paused"]
        result = {
            "changed": False,
            "status": status,
            "flags": list(flags),
            "flag_reasons": flags,
            "versions": install.versions if install else NO_VERSIONS,
            "policy": install.policy if install else {},
            "user": self.layout.account.name,
            "checks": [check.for_ansible() for check in checks],
            "skipped_checks": [one._asdict() for one in findings if isinstance(one, Skipped)],
            "installed_in": installed_in(self.layout, self.other_folders),
            "unsent_turns": self._own_memory.get("backlog", {}).get("waiting", 0),
            **{key: value for check in checks for key, value in check.found.items()},
            **self.result,
        }
        if expected.get("finds_installs"):
            result["installs"] = self.context.cache.get("installs", find_installs)
        if expected.get("counts_use") and install:
            result["use"] = self._memory().get("use")
        if not require or status in require:
            return Outcome(result)
        reasons = (f"{check.name}: {check.detail} {check.fix}" for check in checks if not check.ok)
        return Outcome(result, failure=" ".join([f"The status is {status}, not {' or '.join(require)}.", *reasons]))


def _backlog_checks(backlog: Json, *, has_trouble: bool) -> Iterator[Check]:
    fix = "They are tried again from time to time. The developer sees why with `dkg-fleet status`."
    yield Check.of("rejected", [Fault(backlog["refusal"], fix)] if backlog["refusal"] else [], "No write was refused.")
    details = {
        "waiting": "{} write(s) wait for the node.",
        "lost": "The node has lost about {} turn(s) or fact(s), which the store still has.",
        "deletions": "The node is still to drop {} deleted turn(s) or fact(s).",
    }
    found = [text.format(backlog[key]) for key, text in details.items() if backlog[key]]
    found += ["The worker's last pass failed."] * has_trouble
    fix = (
        "The worker catches up once the node answers, in any session or with `dkg-fleet sync`, which names any trouble."
    )
    yield Check.of(
        "queue", [Fault(detail, fix) for detail in found], "The node has all that the store has.", means=None
    )


NodeCheck = Callable[[Path], Iterable[Finding]]  # takes a DKG home


def examine(
    agents: Sequence[tuple[type[Adapter], Json]],
    account: Account,
    release: Release,
    node_checks: NodeCheck,
    *,
    timeout: float,
    check_mode: bool,
) -> list[Outcome]:
    """`agents` are each one's declaration and options. A failure is the outcome of that agent alone."""
    deadline, cache, files = Deadline(timeout), Cache(), AccountFiles.observe(account.home)

    def begin(kind: type[Adapter], options: Json) -> Examination | Outcome:
        try:
            if kind.is_lacking(layout := kind.locate(account, options), options):
                return Outcome.of_lacking_agent(account.name)
            installed = Installed.observe(layout)
            context = Context("examined", options, installed, files, release, installed.node(), cache)
        except (DkgError, OSError) as error:
            return Outcome.of_error(error)
        return Examination(kind, context, deadline, check_mode=check_mode)

    begun = [begin(kind, options) for kind, options in agents]
    connected = [one for one in begun if isinstance(one, Examination) and one.is_connected]
    patience = Deadline(LONGEST_TIMEOUT_SECONDS)  # each of these keeps to the deadline itself
    memory = Probe[Json](
        patience, partial(_ask_runtime, Runtime(account.home, release), connected, deadline), if_late={}
    )
    running = [
        Probe(patience, partial(one.run, memory, node_checks), if_late=Outcome({}))
        if isinstance(one, Examination)
        else one
        for one in begun
    ]
    return [one if isinstance(one, Outcome) else one.result() for one in running]


def _ask_runtime(runtime: Runtime, exams: list[Examination], deadline: Deadline) -> Json:
    """Once for all the agents."""
    agents = [
        {
            "connection": one.layout.connection.stored(runtime.home),
            "keys": understood(one.installed.config_as_installed),
            "node": one.context.node.as_json(),
        }
        for one in exams
    ]
    try:
        counts_use = any(one.options["_expected"].get("counts_use") for one in exams)
        arguments = {"agents": agents, "seconds": deadline.left, "counts_use": counts_use}
        return dict(runtime.call("health", arguments, timeout=deadline.left + _RUNTIME_START_SECONDS)) if agents else {}
    except DkgError as error:
        return {"error": str(error)}


def _merged(checks: list[Check], *, is_gate: bool) -> list[Check]:
    """One of each name, since several resources may make the same check. A failure outweighs a pass."""
    by_name: dict[str, list[Check]] = {}
    for check in checks:
        by_name.setdefault(check.name, []).append(
            replace(check, means=None) if is_gate and not check.holds_gate else check
        )
    merged = []
    for same in by_name.values():
        counted = [check for check in same if not check.ok] or same
        detail, fix = (
            " ".join(dict.fromkeys(filter(None, (getattr(one, part) for one in counted)))) for part in ("detail", "fix")
        )
        worst = max(counted, key=lambda check: STATUSES.index(check.means or "ready"))
        merged.append(replace(worst, detail=detail, fix=fix))
    return merged


def try_python(command: Sequence[str | Path], timeout: float) -> PythonTrial:
    try:
        # AnsibleModule.run_command has no time limit.
        done = subprocess.run(  # pylint: disable=ansible-bad-function
            [*command, "-Bc", _PYTHON_TRIAL],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
            errors="replace",
            check=False,
        )
    except subprocess.TimeoutExpired:
        return PythonTrial("", "It did not start in time.")
    except OSError as error:
        return PythonTrial("", f"{error.strerror}.")
    cause = done.stderr.strip().rpartition("\n")[2] or f"It exited with {done.returncode}."
    return PythonTrial(done.stdout.strip(), cause if done.returncode or not done.stdout.strip() else "")
