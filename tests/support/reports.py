"""The report step without a playbook, fed with real health results that are handed out to made-up hosts."""

import contextlib
import functools
import json
import random
import shutil
import tempfile
import uuid
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

from plugins.action._report import ActionModule
from plugins.module_utils._shared import clock
from plugins.module_utils._shared.usage import last_weeks
from plugins.plugin_utils._report import rollout
from plugins.plugin_utils._report.run import make_report
from tests.doubles.bridge import StubBridge
from tests.doubles.node import DkgNode
from tests.hermes import installs
from tests.support.command import dkg_fleet
from tests.support.fleet import edit_json, validate
from tests.support.homes import Home, read_json, write
from tests.support.modules import run_module
from tests.support.prime import write_descriptor
from tests.support.sshd import reserve_port

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NAMES = ("ada", "björn", "chen", "dev", "grace", "josé", "łukasz", "mina", "omar", "søren", "zoë")
OLDER = "0.9.0"
# How a large fleet is, in hosts of a hundred.
MIX = {"idle": 42, "ready": 20, "offline": 20, "node down": 5, "outdated": 4, "token": 2, "queue": 2, "paused": 2}
MIX |= {"guard opened": 1, "noncompliant": 1, "absent": 1}


@functools.cache
def _recorded():
    """Each agent's result in each state, as text with USER for the account."""
    with contextlib.ExitStack() as stack:
        home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        node = stack.enter_context(DkgNode(home.dkg_home, home.agent_dir))
        gateway, results = f"http://127.0.0.1:{reserve_port(stack)}", {}
        places = {str(home.path): "/home/USER", node.url: "http://127.0.0.1:9200", gateway: "http://127.0.0.1:8642"}

        def record(state, **aim):
            for agent in ("prime", "hermes"):
                result = run_module(f"{agent}_health", home, _expected=aim).succeeded()
                text = json.dumps({**result, "user": "USER"})
                results[agent, state] = functools.reduce(lambda text, pair: text.replace(*pair), places.items(), text)

        @contextlib.contextmanager
        def edited(*paths, **changes):
            before = {path: path.read_bytes() for path in paths}
            for path in paths:
                edit_json(path, **changes)
            yield
            for path, content in before.items():
                write(path, content)

        write(home.path / ".local/bin/prime-agent", "#!/bin/sh\necho --extension\n", 0o755)
        installs.uv(home.path, "0.19.0")
        record("absent")
        write(home.path / ".hermes/config.yaml", "model: scripted\n")
        run_module("prime_adapter", home).succeeded()
        run_module("hermes_adapter", home, config={"gateway_url": gateway}).succeeded()
        record("idle")
        record("noncompliant", config={"store_turns": False})
        with edited(*home.path.glob("**/.dkg-adapter-*/installed.json"), version=OLDER):
            record("outdated")
        with edited(home.config, allow_direct_publish=True):
            record("guard opened")
        with edited(home.config, bridge_token="made-up-token-that-is-refused"):
            record("token")
        with StubBridge("SESSION") as bridge:
            release = read_json(home.state_dir / "installed.json")["release"]
            fields = {"bridgeUrl": bridge.url, "release": release, "startedAt": clock.iso_stamp(clock.now())}
            descriptor = write_descriptor(home, "SESSION", **fields)
            record("ready")
            descriptor.unlink()
        dkg_fleet(home, "pause")
        record("paused")
        dkg_fleet(home, "resume")
        queued = write(home.agent_dir / "dkg-unsent/1.json", {})
        record("queue")
        queued.unlink()
        node.stop()
        record("node down")
    return results


def result(state, agent="prime", user="ada", host="laptop", wanted="present", **changes):
    """One item of the health task's loop, for an account that has this one agent."""
    if state == "offline":
        message = f"Failed to connect to the host via ssh: ssh: connect to host {host} port 22: Connection timed out"
        found = {"unreachable": True, "msg": f"Task failed: {message}"}
    else:
        session = str(uuid.uuid5(uuid.NAMESPACE_DNS, host))
        found = json.loads(_recorded()[agent, state].replace("USER", user).replace("SESSION", session))
    account = {"user": None, "installs": [{"agent": agent, "state": wanted}]}
    return {**({**found, **changes} if state == "offline" else {"agents": [found | changes]}), "__dkg_account": account}


def host(*results, **variables):
    """A host's variables after the health tasks."""
    return {"__dkg_health": {"results": list(results)}, **variables}


def hosts(**states):
    return {name: host(result(state, host=name)) for name, state in states.items()}


def made_up_use(chance):
    return {
        week: {
            "agents": chance.sample(["prime", "hermes"], chance.randint(1, 2)),
            **{use: chance.randrange(most) for use, most in (("recalls", 60), ("digests", 20), ("fixes", 3))},
        }
        for week in last_weeks()[chance.randrange(-12, 0) :]
        if chance.random() < 0.9
    }


def large_fleet(count, seed=1):
    """Two agents on each host."""
    chance, fleet = random.Random(seed), {}
    for number, state in enumerate(chance.choices(list(MIX), MIX.values(), k=count)):
        name, user = f"laptop-{number + 1:0{len(str(count))}}", random.Random(number).choice(NAMES)
        user += str(number) * (count > 500)
        use = made_up_use(random.Random(number))
        fleet[name] = host(*(result(state, agent, user, name, use=use) for agent in ("prime", "hermes")))
    return fleet


def rolled_out(fleet, batch, *, require=None, forbid=(), budget=0):
    """The variables after a rollout that took the hosts in `batch`."""
    plan = {"require": require, "forbid": forbid, "max_fail_percentage": budget}
    common = {"dkg_agents": "prime", "__dkg_rollout": plan, "__dkg_gate": {}, "__dkg_setup_failure": {}}
    fleet = {name: {**common, **variables} for name, variables in fleet.items()}
    gate = rollout.gate({name: fleet[name] for name in batch}, is_dry_run=False)
    return {name: {**variables, "__dkg_gate": gate if name in batch else {}} for name, variables in fleet.items()}


def report(folder, fleet, *, inventory=None, is_dry_run=False, **options):
    defaults = {name: option.get("default") for name, option in ActionModule.ARGUMENT_SPEC.items()}
    task_vars = {
        "hostvars": SimpleNamespace(raw_get=fleet.get),
        "groups": {"all": list(inventory or fleet)},
        "ansible_play_batch": list(fleet),
        "ansible_play_hosts_all": list(fleet),
        "ansible_inventory_sources": ["hosts.yml"],
    }
    said, warnings = [], []
    options = {**defaults, "dir": folder, **options}
    culprits = make_report(options, task_vars, is_dry_run=is_dry_run, say=said.append, warn=warnings.append)
    stored = read_json(folder / "report.json") if (folder / "report.json").exists() else {"rows": []}
    if not is_dry_run and len(stored["rows"]) < 50:  # it takes 5 ms a row
        validate(stored, "report")
    rows = {row["host"]: row for row in reversed(stored["rows"])}
    return SimpleNamespace(culprits=culprits, output="\n".join(said), warnings=warnings, stored=stored, rows=rows)


def age(path, days):
    """Make a report.json that much older."""
    stored = read_json(path)
    for holder in (stored, *stored["rows"]):
        for key in ("generated_at", "seen_at", "offline_since"):
            if holder.get(key):
                holder[key] = clock.iso_stamp(datetime.fromisoformat(holder[key]) - timedelta(days=days))
    write(path, stored)
