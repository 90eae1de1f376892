"""claude_health and codex_health: will the next session have its memory, and if not, what mends it?"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .._engine.module import COMMON_OPTIONS, Outcome
from .._engine.parallel import Deadline, Probe
from .._engine.programs import find_programs
from .._health import account, drift, unsent
from .._health.checks import HEALTH_OPTIONS, Check, Health, no_agent
from .._health.flags import Install
from .._health.installs import installed_in
from .._health.memory import MemoryCheck
from .._health.node_checks import NodeChecks
from .._health.python import python_check, recall_check, try_python
from .._health.team import team_checks
from .._install.account_files import AccountFiles
from .._install.coding_agent.host import Host
from .._install.coding_agent.machine import CodingAdapterFiles, Machine, has_hooks
from .._install.coding_agent.their_file import TheirFile
from .._install.coding_agent.trials import hook_check, server_check
from .._install.release import LAUNCHER
from .._node.advice import backup_check
from .._runtime import disk
from .._runtime.coding_agents import prompts_folder
from .._runtime.errors import DkgError, Fault
from .._runtime.text import as_text

if TYPE_CHECKING:
    from ansible.module_utils.basic import AnsibleModule

ARGUMENT_SPEC = {**COMMON_OPTIONS, **HEALTH_OPTIONS, "agent_dir": {"type": "str"}}


def report(kind: type[Host], module: AnsibleModule) -> Outcome:
    params = module.params
    host = kind.find(params["agent_dir"], params["user"])
    health = _examine(CodingAdapterFiles.observe(host), Deadline(params["timeout"]))
    health.result.update(installed_in=installed_in(host, [host.usual_folder]), unsent_turns=unsent.count(host.unsent))
    return health.outcome(params["require"], params["_aim"])


def _examine(installed: CodingAdapterFiles, deadline: Deadline) -> Health:
    host, is_installed = installed.layout, drift.installed_check(installed)
    program = next(iter(find_programs(host.agent.name, host.account.home, [f"{host.agent.folder}/local"])), None)
    missing = no_agent(f"{host.agent.name} command", f"`npm install -g {host.package}` installs {host.title}")
    if not is_installed.ok:
        leftovers = [] if is_installed.means == "drifted" else list(_leftover_faults(installed))
        return Health([*drift.leftover_checks(is_installed, "entry", leftovers), *([] if program else [missing])])

    node = NodeChecks(installed.node(), None, deadline)
    memory = MemoryCheck(host.account.home, installed.node(), deadline)
    of_account, flags = account.examine(installed)
    findings = [
        is_installed,
        drift.config_check(installed),
        *_checks_of_their_files(installed),
        drift.files_check(installed, installed.tree),
        drift.modes_check(installed, installed.tree),
        Check.of("agent", [], f"{host.title} is at {program}.") if program else missing,
        *of_account,
        *_trials(installed, deadline),
        *node.access_findings(),
        memory.result(is_node_faulted=node.is_faulted),
        *team_checks(installed, deadline),
        unsent.rejected_check(installed),
        unsent.check(host.unsent, "The next turn sends them, once the node is up."),
        *backup_check(installed.node().dkg_home),
    ]
    is_trusted = not any(isinstance(one, Check) and one.name == "trust" and not one.ok for one in findings)
    is_called = prompts_folder(host.config) in installed.tree if has_hooks(installed.config_as_installed) else program
    install = Install(installed, _version(program, host.package) if program else None, node.version)
    return Health(findings, is_running=bool(is_called) and is_trusted, flags=flags, install=install)


def _checks_of_their_files(installed: CodingAdapterFiles) -> Iterator[Check]:
    host, config = installed.layout, installed.config_as_installed
    try:
        machine = Machine.observe(installed)
        flaws = [file.flaw for file in (machine.hooks, machine.server) if file.flaw]
        if flaws:
            raise DkgError(". ".join(flaws) + ".")
    except DkgError as error:
        yield Check.of("settings", [Fault(str(error), f"Mend that file. {installed.rerun}")], "", means="drifted")
        return
    faults = [Fault(detail, installed.rerun) for detail in _entry_faults(*machine.files_for(config))]
    yield Check.of("entry", faults, f"{host.title} has our entries, each once.", means="drifted")
    yield Check.of("switches", machine.switched_off(config), "Nothing of ours is switched off.")
    if machine.untrusted is not None and has_hooks(config):
        yield Check.of("trust", machine.untrusted, "The developer trusts our hooks.", means=None)
    yield Check.of("upstream", machine.unguarded_servers(), "Upstream's server is not there.", means=None)


def _entry_faults(wanted: list[TheirFile], unwanted: list[TheirFile]) -> Iterator[str]:
    for file in wanted:
        if not file.is_complete:
            yield f"Our entry in {file.entry.path} is {'not as installed' if file.holds_entry else 'missing'}."
    yield from (f"{file.entry.path} still holds our {file.entry.name}." for file in unwanted if file.holds_entry)


def _leftover_faults(installed: CodingAdapterFiles) -> Iterator[Fault]:
    """Files from a backup bring the entries of a removed adapter back."""
    with suppress(DkgError):
        files = [installed.their_file(entry) for entry in (installed.layout.hooks, installed.layout.server)]
        yield from (Fault(detail, installed.rerun) for detail in _entry_faults([], files))


def _trials(installed: CodingAdapterFiles, deadline: Deadline) -> Iterator[Check]:
    home, found = installed.layout.account.home, AccountFiles.observe(installed.layout.account.home)
    launcher = next((path for path in found.tree if path.name == LAUNCHER), None)
    if not (found.has_command and launcher):  # what is there instead is not ours to start
        fault = Fault(f"The hook and the server need {found.paths.command}, which is not there.", installed.rerun)
        yield Check.of("server", [fault], "")
        return
    trials = [hook_check, server_check] if has_hooks(installed.config_as_installed) else [server_check]
    late = Check.of("server", [Fault("The dkg-fleet command did not end in time.", installed.rerun)], "")
    probes = [Probe(deadline, partial(trial, installed, deadline.left), if_late=late) for trial in trials]
    python = try_python(["/bin/sh", launcher], deadline.left)
    yield python_check(python, installed.rerun)
    yield from (probe.result() for probe in probes)
    yield recall_check(home, installed.layout.config, python)


def _version(program: Path, package: str) -> str | None:
    """From npm's package, or the path that other installers use. Even for --version, Codex writes in its folder."""
    path = program.resolve()
    for folder in list(path.parents)[:3]:
        if as_text((about := disk.read_object(folder / "package.json")).get("name")).startswith(package):
            return as_text(about.get("version")) or None
    return next((name for name in (path.name, path.parent.name) if re.fullmatch(r"\d+\.\d+\.\d+", name)), None)
