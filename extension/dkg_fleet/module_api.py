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
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .shared import disk
from .shared.address import NodeAccess
from .shared.client import Node
from .shared.errors import DkgError, NodeUnavailableError
from .shared.paths import AccountPaths
from .shared.text import Json

if TYPE_CHECKING:
    from .capture.past import Request
    from .memory import Memory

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


def health(account: AccountPaths, agents: list[Json], seconds: float, *, counts_use: bool) -> Json:
    """For each of `agents`, by its dkg.json: how the store is doing, and whether its node keeps a copy."""
    from .choices import Choices
    from .condition import Condition, examine_node
    from .settings import Connection, Settings

    deadline, answers = time.monotonic() + seconds, dict[str, Any]()

    def settings_of(agent: Json) -> Settings:
        """As installed, since a damaged dkg.json is for another check to report."""
        files = Connection.parse(agent["connection"], account.home)
        assert files
        state = disk.read_object(files.state)
        return Settings(
            files.role, files.config, files.state, state, account.home, profile=files.profile, **agent["keys"]
        )

    def key_of(agent: Json) -> str:
        return json.dumps([agent["node"], settings_of(agent).memory_asset])

    def probe(agent: Json) -> None:
        with suppress(DkgError):
            answers[key_of(agent)] = examine_node(
                settings_of(agent), Node(NodeAccess.from_json(agent["node"]), seconds, deadline)
            )

    distinct = {key_of(agent): agent for agent in agents if settings_of(agent).use_node}.values()
    threads = [threading.Thread(target=probe, args=(agent,), daemon=True) for agent in distinct]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(deadline + _VERDICT_SECONDS - time.monotonic())
    found: Json = {"is_paused": False, "choices_error": None, "agents": {}}
    try:
        found["is_paused"] = bool(Choices.read(account).current_pause)
    except DkgError as error:
        found["choices_error"] = str(error)
    for agent in agents:
        condition, answer = Condition.of(settings := settings_of(agent)), answers.get(key_of(agent))
        (fault, lost), backlog = answer or (None, 0), condition.backlog
        # The node's reasons may quote a conversation, so they are for the developer alone.
        behind = {"waiting": backlog.waiting, "lost": lost, "deletions": backlog.deletions, "refusal": backlog.refusal}
        node = {"has_answered": bool(answer), "fault": fault, "has_trouble": bool(backlog.trouble)}
        found["agents"][str(settings.path)] = {**condition._asdict(), "backlog": behind, **node}
    if counts_use:
        from .store.counts import weekly_use
        from .store.database import store_of

        with suppress(DkgError):  # the store's own check says why
            found["use"] = store_of(account, is_read_only=True).read(weekly_use)
    return found


def migrate_memory(account: AccountPaths) -> None:
    from .memory import Memory
    from .sync.passes import gather

    gather(Memory.of(account))


def archive(account: AccountPaths, dkg_home: str, options: Json, check_mode: bool) -> Json:
    """`options` are those of dkg_memory_archive, with its paths made absolute."""
    from .access_log import OPERATOR
    from .memory import Memory
    from .store.archive.exporting import WouldReplaceError, export
    from .store.archive.importing import import_from
    from .store.archive.request import EraseRequest

    memory = Memory.of(account, agent_dirs=map(Path, options["agent_dirs"])).with_standby(Path(dkg_home))
    memory = memory.narrowed_to(options["agent"])
    if options["state"] == "erased":
        request = EraseRequest(options["what"], options["older_than"], options["deep"])
        report = request.carry_out(memory, OPERATOR, check_mode=check_mode)
    elif options["state"] == "imported":
        report = import_from(memory, Path(options["path"]), OPERATOR, erased=options["erased"], check_mode=check_mode)
        report.warnings += _fill_nodes(memory) if report.steps and not check_mode else []
    else:
        try:
            report = export(memory, Path(options["path"]), OPERATOR, force=options["force"], check_mode=check_mode)
        except WouldReplaceError as error:
            raise DkgError(f"{error} Name another file, or set force.") from None
    result = {"changed": bool(report.steps), "steps": report.steps, "not_cleared": report.not_cleared}
    return {"result": result | {name: report.counts[name] for name in _ARCHIVE_COUNTS}, "warnings": report.warnings}


def import_history(account: AccountPaths, sessions: Json, check_mode: bool) -> Json:
    (outcome,) = import_histories(account, [sessions], check_mode)
    return {key: outcome[key] for key in ("result", "warnings")}


def import_histories(account: AccountPaths, agents: list[Json], check_mode: bool) -> list[Json]:
    from .access_log import OPERATOR
    from .capture.past import import_sessions
    from .memory import Memory
    from .sync.passes import gathered

    requests = [_request(account, **agent) for agent in agents]
    with gathered(Memory.of(account, *(one.settings for one in requests)), check_mode=check_mode) as memory:
        outcomes = import_sessions(memory.store, requests, OPERATOR, is_dry=check_mode)
    if any(one["result"]["changed"] for one in outcomes) and not check_mode:
        outcomes[0]["warnings"] += _fill_nodes(memory)
    return outcomes


def _fill_nodes(memory: Memory) -> list[str]:
    """At once, since no session may come to wake the worker. Returns a warning if they are not filled."""
    from .sync.backlog import backlogs_of
    from .sync.passes import run_pass
    from .sync.waking import wake

    memory = replace(memory, agents=memory.connected)
    with suppress(DkgError):
        run_pass(memory)
    behind = sum(one.waiting + len(one.refused) for one in memory.store.read(partial(backlogs_of, memory)))
    if behind:
        wake(memory.account)
    return [f"{behind} turn(s) or fact(s) are stored, and still wait for the node. Health says why."] if behind else []


def list_transcripts(account: AccountPaths, sessions: Json, options: Json) -> Json:
    from . import access_log
    from .capture.damage import Damage
    from .capture.known_secrets import known_secrets
    from .capture.prime.listing import Listing, Quotation
    from .capture.prime.places import Places
    from .capture.prime.selection import Consent
    from .choices import Choices

    (settings, root, selection, flaws), damage = _request(account, **sessions), Damage()
    for flaw in flaws:
        damage.note(*flaw)
    assert root
    places = Places(root, settings.agent_dir, account.home, damage)
    choices = Choices.read(account) if options["include_text"] or options["search"] else Choices()
    consent = Consent(places, choices, settings.exclude_paths, account.home)
    quotation = Quotation(known_secrets(settings)) if options["include_text"] else None
    listing = Listing(places, selection, options["subagents"], damage, consent)
    transcripts = listing.find(options["search"], options["limit"], quotation)
    if quoted := sum(bool(one.get("messages") or one.get("changes")) for one in transcripts):
        access_log.record(account, access_log.OPERATOR, "read", f"the text of {quoted} of Prime Agent's transcripts")
    return {"result": {"changed": False, "transcripts": transcripts}, "warnings": damage.warnings()}


def put_knowledge(account: AccountPaths, conventions: list[Any], check_mode: bool) -> list[tuple[str, str, str]]:
    from .shared.knowledge import Convention
    from .store import knowledge
    from .store.database import store_of

    store, wanted = store_of(account, is_read_only=check_mode), list(map(Convention._make, conventions))
    changes = store.read(lambda tables: knowledge.changes_to(tables, wanted))
    if not check_mode:
        store.write(lambda tables: knowledge.put_knowledge(tables, wanted))
        store.scrub()
    return changes


def first_secret(_account: AccountPaths, texts: dict[str, str]) -> tuple[str, int] | None:
    """For the controller: the name of the text, and the line."""
    from .capture.masking import masked

    for name, text in texts.items():
        if (safe := masked(text, ())) != text:
            pairs = enumerate(zip(text.split("\n"), safe.split("\n")), 1)
            return name, next((number for number, (before, after) in pairs if before != after), 1)
    return None


def move_team_facts(_account: AccountPaths, node: Json, seconds: float, **move: Any) -> int:
    from .sync.team.moving import carry_over

    return carry_over(Node(NodeAccess.from_json(node), seconds), **move)


def announce_team_move(_account: AccountPaths, node: Json, seconds: float, **move: Any) -> None:
    from .sync.team.moving import announce_move

    announce_move(Node(NodeAccess.from_json(node), seconds), **move)


def _request(
    account: AccountPaths,
    *,
    connection: Json,
    keys: Json,
    node: Json,
    root: str | None = None,
    since: str | None = None,
    cwd: str | None = None,
    flaws: Sequence[tuple[str, str]] = (),
) -> Request:
    """`keys` stand in for the agent's dkg.json, which need not be installed."""
    from .capture.past import Request
    from .capture.prime.selection import Selection
    from .settings import Connection, Settings

    files, access = Connection.parse(connection, account.home), NodeAccess.from_json(node)
    assert files
    state = {**disk.read_object(files.state), "daemonUrl": access.url, "daemonUrlGuessed": access.guessed}
    keys |= {
        "daemon_url": access.url,
        "dkg_home": str(access.dkg_home),
        "bridge_token": access.token.value if access.token else "",
    }
    settings = Settings(files.role, files.config, files.state, state, account.home, profile=files.profile, **keys)
    return Request(settings, Path(root) if root else None, Selection.of(since, Path(cwd) if cwd else None), flaws)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        health,
        archive,
        import_history,
        import_histories,
        list_transcripts,
        migrate_memory,
        put_knowledge,
        first_secret,
        move_team_facts,
        announce_team_move,
    )
}
