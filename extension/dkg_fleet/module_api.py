"""What Ansible's modules ask of memory. One request comes as JSON on stdin, and its answer goes to stdout.

The caller, module_utils/_setup/runtime.py, is always of the same release. Each function imports what it needs itself,
because a module's Python may not cache bytecode.
"""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .shared.address import NodeAccess
from .shared.client import Node
from .shared.errors import DkgError, NodeUnavailableError
from .shared.paths import AccountPaths
from .shared.text import Json

_ARCHIVE_COUNTS = ("turns", "facts", "queued", "already_present", "left_out")
_VERDICT_SECONDS = 0.5  # for a probe to say that its call has run out of time


def main() -> None:
    print(json.dumps(answer(json.load(sys.stdin))), flush=True)
    os._exit(0)  # a probe that hangs must not hold the module up


def answer(request: Json) -> Json:
    try:
        return {"value": _FUNCTIONS[request["function"]](AccountPaths(Path(request["home"])), **request["arguments"])}
    except NodeUnavailableError as error:
        return {"error": str(error), "is_unavailable": True}
    except DkgError as error:
        return {"error": str(error)}
    except OSError as error:
        return {"error": f"Cannot use {error.filename}: {error.strerror}. Remove the cause and run again."}


def health(account: AccountPaths, agents: list[Json], seconds: float) -> Json:
    """For each of `agents`, by its dkg.json: whether its node can recall and store, and how its recall is doing."""
    from .choices import Choices
    from .store.erased import unfinished_erase
    from .sync.channel import Channel
    from .sync.mirror.status import RecallStatus
    from .sync.probe import fault_in_memory

    deadline, faults = time.monotonic() + seconds, dict[str, Any]()

    def key_of(agent: Json) -> str:
        return json.dumps([agent["node"], Channel.of(agent["name"])])

    def probe(agent: Json) -> None:
        with suppress(DkgError):
            node = Node(NodeAccess.from_json(agent["node"]), seconds, deadline)
            faults[key_of(agent)] = fault_in_memory(account, node, agent["name"])

    distinct = {key_of(agent): agent for agent in agents}.values()
    threads = [threading.Thread(target=probe, args=(agent,), daemon=True) for agent in distinct]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(deadline + _VERDICT_SECONDS - time.monotonic())

    found: Json = {
        "unfinished_erase": unfinished_erase(account),
        "is_paused": False,
        "choices_error": None,
        "agents": {},
    }
    try:
        found["is_paused"] = bool(Choices.read(account).current_pause)
    except DkgError as error:
        found["choices_error"] = str(error)
    for agent in agents:
        status, key = RecallStatus(account, Path(agent["config"])), key_of(agent)
        recall = {"obstacles": list(status.obstacles()), "troubles": list(status.troubles())}
        found["agents"][agent["config"]] = {"has_answered": key in faults, "fault": faults.get(key), **recall}
    return found


def archive(account: AccountPaths, dkg_home: str, options: Json, check_mode: bool) -> Json:
    """`options` are those of dkg_memory_archive, with its paths made absolute."""
    from .access_log import OPERATOR
    from .store.archive.exporting import WouldReplaceError, export
    from .store.archive.importing import import_from
    from .store.archive.memories import memories_of, the_only
    from .store.archive.request import EraseRequest

    memories = memories_of(account, Path(dkg_home), options["agent"], list(map(Path, options["agent_dirs"])))
    if options["state"] == "erased":
        request = EraseRequest(options["what"], options["older_than"], options["deep"])
        report = request.carry_out(memories, OPERATOR, check_mode=check_mode)
    elif options["state"] == "imported":
        report = import_from(the_only(memories), Path(options["path"]), OPERATOR, check_mode=check_mode)
    else:
        try:
            memory, path = the_only(memories), Path(options["path"])
            report = export(memory, path, OPERATOR, force=options["force"], check_mode=check_mode)
        except WouldReplaceError as error:
            raise DkgError(f"{error} Name another file, or set force.") from None
    result = {"changed": bool(report.steps), "steps": report.steps, "not_cleared": report.not_cleared}
    return {"result": result | {name: report.counts[name] for name in _ARCHIVE_COUNTS}, "warnings": report.warnings}


def import_history(account: AccountPaths, sessions: Json, may_wait: bool, check_mode: bool) -> Json:
    from .capture.prime.history import Importer

    settings, node, places, selection, damage = _prime_sessions(account, **sessions)
    return Importer(settings, node, selection, damage, check_mode).run(places, may_wait=may_wait)


def list_transcripts(account: AccountPaths, sessions: Json, options: Json) -> Json:
    from . import access_log
    from .capture.known_secrets import known_secrets
    from .capture.prime.listing import Listing, Quotation
    from .capture.prime.selection import Consent
    from .choices import Choices

    settings, node, places, selection, damage = _prime_sessions(account, **sessions)
    choices = Choices.read(account) if options["include_text"] or options["search"] else Choices()
    consent = Consent(places, choices, settings.exclude_paths, account.home)
    quotation = Quotation(known_secrets(settings, node)) if options["include_text"] else None
    listing = Listing(places, selection, options["subagents"], damage, consent)
    transcripts = listing.find(options["search"], options["limit"], quotation)
    if quoted := sum(bool(one.get("messages") or one.get("changes")) for one in transcripts):
        access_log.record(account, access_log.OPERATOR, "read", f"the text of {quoted} of Prime Agent's transcripts")
    return {"result": {"changed": False, "transcripts": transcripts}, "warnings": damage.warnings()}


def sweep_dispatches(account: AccountPaths, connection: Json, check_mode: bool) -> bool:
    """Whether any of Mode B's results had expired, or was not masked yet."""
    from .settings import Connection
    from .store.dispatch_records import DispatchRecords

    profile = Connection.parse(connection, account.home)
    records = profile and DispatchRecords(profile.settings(home=account.home))
    if not (records and records.needs_sweep()):
        return False
    if not check_mode:
        records.sweep()
    return True


def team_authors(_account: AccountPaths, node: Json, seconds: float, graphs: list[str]) -> Json:
    from .sync.team.graph import authors_in

    return {graph: sorted(authors_in(Node(NodeAccess.from_json(node), seconds), graph)) for graph in graphs}


def move_team_facts(_account: AccountPaths, node: Json, seconds: float, **move: Any) -> int:
    from .sync.team.graph import carry_over

    return carry_over(Node(NodeAccess.from_json(node), seconds), **move)


def _prime_sessions(
    account: AccountPaths,
    *,
    config: str,
    keys: Json,
    node: Json,
    root: str,
    since: str | None,
    cwd: str | None,
    flaws: list[tuple[str, str]],
) -> tuple[Any, ...]:
    """`keys` stand in for the file `config`, which need not be installed."""
    from .capture.prime.places import Damage, Places
    from .capture.prime.selection import Selection
    from .settings import Settings

    damage, path = Damage(), Path(config)
    for flaw in flaws:
        damage.note(*flaw)
    settings = Settings("prime_adapter", path, path.with_name("setup-state.json"), {}, account.home, **keys)
    places = Places(Path(root), settings.agent_dir, account.home, damage)
    return settings, NodeAccess.from_json(node), places, Selection.of(since, Path(cwd) if cwd else None), damage


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (health, archive, import_history, list_transcripts, sweep_dispatches, team_authors, move_team_facts)
}
