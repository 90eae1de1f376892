"""What each playbook costs on real ssh hosts, against one `ping` and against a role of built-in modules."""

from __future__ import annotations

import argparse
import json
import resource
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.cpu import adopt_orphans, descendants_cpu_seconds
from benchmarks.recall_distractors import distractors
from benchmarks.timing import MB
from plugins.module_utils._agents.table import AGENTS
from tests.support.coding_adapters import Adapter
from tests.support.fleet import Fleet
from tests.support.homes import ROOT, TOKEN, write
from tests.support.mitogen import MITOGEN
from tests.support.sshd import SshHosts

BASELINE = str(Path(__file__).parent / "baseline" / "stock.yml")
FLOOR = [{"hosts": "all", "gather_facts": False, "tasks": [{"ansible.builtin.ping": None}]}]


def forget_ours(fleet: Fleet) -> None:
    """The developer has 200 projects, which makes ~/.claude.json 1 MB and config.toml 10 kB."""
    projects = [f"/home/dev/project-{number}" for number in range(200)]
    history = [{"display": f"Make test {number} of the parser pass", "pastedContents": {}} for number in range(45)]
    servers = {
        "claude": {"projects": {project: {"history": history} for project in projects}},
        "codex": "".join(f'[projects."{project}"]\ntrust_level = "trusted"\n\n' for project in projects),
    }
    for name, home in fleet.homes.items():
        for folder in (".prime", ".hermes", ".claude", ".codex", ".gemini", ".copilot", ".config", ".local"):
            shutil.rmtree(home.path / folder, ignore_errors=True)
        write(home.settings, {"theme": "dark"})
        write(home.path / ".hermes" / "config.yaml", "model: scripted\n")
        for file in (".gemini/settings.json", ".copilot/mcp-config.json", ".config/opencode/opencode.json"):
            write(home.path / file, {"theme": "dark"})
        for agent, content in servers.items():
            write(Adapter(agent, home).use().servers_file, content)
        for agent in ("prime-agent", "hermes"):
            fleet.nodes[name].integrations.pop(agent, None)


def forget_baseline(fleet: Fleet) -> None:
    for home in fleet.homes.values():
        shutil.rmtree(home.path / "baseline", ignore_errors=True)
        write(home.path / "baseline" / "settings.json", {"theme": "dark"})


@dataclass(frozen=True)
class Job:
    name: str
    playbook: str
    target: float | None = None
    prepare: Callable[[Fleet], None] | None = None
    environment: dict[str, str] = field(default_factory=dict)
    controller_target: float | None = None
    variables: dict[str, Any] = field(default_factory=dict)


class Sample(NamedTuple):
    wall: float
    cpu: float
    controller_cpu: float
    megabytes: float


JOBS = [
    Job("ping", "floor.yml"),
    Job("prime, first run", "dkg.fleet.prime", prepare=forget_ours),
    Job("prime, no change", "dkg.fleet.prime", 1.6, controller_target=2.0),
    Job("four agents, first run", "dkg.fleet.agents", prepare=forget_ours),
    Job("four agents, no change", "dkg.fleet.agents", 2.2, controller_target=2.0),
    Job("four agents, report", "dkg.fleet.report", 3.0, controller_target=2.0),
    Job("knowledge, first run", "dkg.fleet.agents", variables={"dkg_knowledge": ["knowledge"]}),
    Job("knowledge, no change", "dkg.fleet.agents", variables={"dkg_knowledge": ["knowledge"]}),
    Job("seven agents, first run", "dkg.fleet.agents", variables={"dkg_agents": list(AGENTS)}),
    Job("seven agents, no change", "dkg.fleet.agents", 2.5, variables={"dkg_agents": list(AGENTS)}),
    Job("prime with Mitogen, no change", "dkg.fleet.prime", environment=MITOGEN),
    Job("baseline, first run", BASELINE, prepare=forget_baseline),
    Job("baseline, no change", BASELINE),
    Job("baseline with Mitogen, first run", BASELINE, prepare=forget_baseline, environment=MITOGEN),
    Job("baseline with Mitogen, no change", BASELINE, environment=MITOGEN),
]

# Runs ansible-playbook in this process, so that the peak is the controller's and not a fork's or a module's.
# Its CPU includes its forks and their ssh clients. The targets descend from sshd, and so are left out.
# ru_maxrss would start at the size of the benchmark's own process.
_MEASURED = """
import atexit, os, re, sys
from ansible.cli.playbook import main
controller = os.getpid()
@atexit.register
def tell():
    if os.getpid() == controller:
        print(sum(os.times()[:4]), *re.findall(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read()))
main(["ansible-playbook", *sys.argv[1:]])
"""


def measure(fleet: Fleet, job: Job) -> Sample:
    if job.prepare:
        job.prepare(fleet)
    command = (sys.executable, "-c", _MEASURED, job.playbook, "-e", json.dumps(job.variables))
    wall, cpu = time.monotonic(), descendants_cpu_seconds()
    run = fleet.controller.run(*command, ANSIBLE_PIPELINING="1", **job.environment).succeeded()
    controller_cpu, kilobytes = map(float, run.output.split()[-2:])
    return Sample(time.monotonic() - wall, descendants_cpu_seconds() - cpu, controller_cpu, kilobytes * 1024 / MB)


def module_runs(fleet: Fleet, job: Job) -> int | str:
    """On one host. Mitogen does not announce them."""
    if job.environment:
        return "-"
    if job.prepare:
        job.prepare(fleet)
    arguments = (job.playbook, "-e", json.dumps(job.variables), "--limit=h0", "-vvv")
    run = fleet.controller.run("ansible-playbook", *arguments, ANSIBLE_PIPELINING="1")
    return run.succeeded().output.count("Using module file")


def build(fleet: Fleet, options: argparse.Namespace) -> None:
    write(fleet.controller.path / "floor.yml", FLOOR)
    facts = distractors(500 * 20)
    for number in range(500):  # of about 1.2 kB
        front_matter = f"---\nprojects: [git.example/team-{number % 50}/*]\npinned: {number < 50}\n---\n"
        write(fleet.controller.path / f"knowledge/{number}.md", front_matter + "\n".join(facts[number::500]))
    for number in range(options.hosts):
        variables: dict[str, Any] = {"agent_dir": str(fleet.path / f"h{number}" / "baseline"), "bridge_token": TOKEN}
        variables["hermes_adapter_hermes_python"] = str(ROOT / ".build" / "hermes" / "bin" / "python")
        fleet.add(f"h{number}", python=options.python, dkg_agents=["prime", "hermes", "claude", "codex"], **variables)
    forget_ours(fleet)


def judged(ratio: float, target: float | None) -> str:
    return f"{ratio:.2f} ({target}: {'met' if ratio <= target else 'missed'})" if target else f"{ratio:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--python", default=sys.executable, help="the targets' interpreter")
    parser.add_argument("--only", nargs="+", default=[""], help="run ping, and the jobs whose names start so")
    options = parser.parse_args()
    jobs = [JOBS[0], *(job for job in JOBS[1:] if job.name.startswith(tuple(options.only)))]
    adopt_orphans()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    samples: dict[str, list[Sample]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, SshHosts() as ssh, Fleet(Path(folder), ssh) as fleet:
        build(fleet, options)
        for job in jobs:  # opens the ssh connections, and installs what "no change" needs
            measure(fleet, job)
        for _ in range(options.rounds):
            for job in jobs:
                samples[job.name].append(measure(fleet, job))
        runs = {job.name: module_runs(fleet, job) for job in jobs}

    print(f"| {options.hosts} hosts | Wall s | CPU s | Times ping | Range | Controller alone | Module runs | MB |")
    medians = {name: Sample(*map(statistics.median, zip(*own, strict=True))) for name, own in samples.items()}
    for job in jobs:
        ours, floor = medians[job.name], medians["ping"]
        ratios = [one.cpu / ping.cpu for one, ping in zip(samples[job.name], samples["ping"], strict=True)]
        cells = (
            job.name,
            f"{ours.wall:.1f} | {ours.cpu:.1f}",
            judged(ours.cpu / floor.cpu, job.target),
            f"{min(ratios):.1f}-{max(ratios):.1f}",
            judged(ours.controller_cpu / floor.controller_cpu, job.controller_target),
            f"{runs[job.name]} | {ours.megabytes:.0f}",
        )
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
