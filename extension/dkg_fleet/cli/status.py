"""`status`: for each agent, whether memory works and by which rules."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ..capture.consent import why_nothing_is_stored
from ..choices import Choices
from ..settings import Connection, Settings
from ..shared import disk, queue_files
from ..shared.connections import CODING_AGENTS, prompts_folder
from ..shared.environment import ADMIN, MESSAGING, PUBLISH, SHARING
from ..shared.errors import DkgError
from ..shared.text import Json
from ..store.erased import unfinished_erase
from ..store.index.fts5 import require_fts5
from ..sync.mirror.location import status_of
from ..sync.probe import fault_in_memory
from ..tools import guards
from .pausing import describe_pause
from .verb import Answer, Caller, Verb

if TYPE_CHECKING:
    from ..sync.outbox import Outbox

_PATIENCE_SECONDS = 5
_GUARDS = {
    SHARING: "sharing",
    MESSAGING: "messages",
    PUBLISH: "publishing",
    ADMIN: "graph members",
}
_NO_HOOK_YET = "none has run yet, so nothing is recalled or stored. Start a session, and see that /hooks allows ours"
_RECALL = {"all": "from every project", "project": "from this project", "profile": "from this project and this agent"}


def policy_of(settings: Settings) -> Json:
    """The keys in force that say what is kept and what may leave the machine."""
    return {
        "store_turns": settings.store_turns and settings.has_hooks,
        "exclude_paths": settings.exclude_paths,
        "recall_from": settings.recall_from,
        **({"retention_days": settings.retention_days} if settings.retention_days else {}),
        "chat_owners": settings.chat_owners,
        **({"team_graphs": settings.team_graphs} if settings.team_graphs else {}),
        **{guard: not guards.refusal(guard, settings) and getattr(settings, guard) for guard in _GUARDS},
    }


def describe_rejections(outbox: Outbox) -> str | None:
    return _rejections_in(outbox.folder)


def _rejections_in(queue: Path) -> str | None:
    if not (rejected := queue_files.rejected(queue)):
        return None
    reason = disk.read_object(rejected[-1]).get("rejectedBecause", "It could not be read.")
    return (
        f"{len(rejected)} write(s) were rejected and are not in memory. The last: {reason} They are in "
        f"{queue}: delete them, or take .rejected off a name to send it again."
    )


def _status(caller: Caller, _arguments: Namespace) -> Answer:
    choices = Choices.read(caller.account)
    agents = [_examine(caller, connection, choices) for connection in caller.connections]
    pause = choices.current_pause
    lines = [line for agent in agents for line in _describe(agent)] or ["No agent is connected to a DKG node."]
    lines += [f"Storing is {describe_pause(pause, caller.command)}."] if pause else []
    lines += (f"You exclude {folder}." for folder in choices.excluded)
    connected = [agent for agent in agents if agent["connected"] or agent["problems"]]
    is_well = bool(connected) and not any(agent["problems"] for agent in connected)
    data = {"ok": is_well, "paused": bool(pause), "excluded": list(map(str, choices.excluded)), "agents": agents}
    return Answer(lines, data, is_well)


def _examine(caller: Caller, connection: Connection, choices: Choices) -> Json:
    found: Json = {"agent": connection.name, "connected": False, "problems": []}
    try:
        settings = caller.settings_of(connection)
    except DkgError:
        problem = f"{connection.config} is missing or damaged. Ask whoever manages this machine to set it up again."
        return {**found, "problems": [problem]}
    if settings.is_disconnected:
        return found
    queue = settings.agent_dir / queue_files.FOLDER_NAME
    node_problem, recall_problems = _node_problem(settings), _recall_problems(settings)
    return {
        **found,
        "connected": True,
        "policy": policy_of(settings),
        "not_stored_here": why_nothing_is_stored(settings, choices) or (choices.current_pause and "you have paused it"),
        "node": {"url": settings.access.url, "works": node_problem is None},
        "queue": {"waiting": len(queue_files.waiting(queue)), "rejected": len(queue_files.rejected(queue))},
        "recall": {
            "works": not recall_problems,
            "warnings": [" ".join(fault) for fault in status_of(settings).troubles()],
        },
        **({"hooks_have_run": prompts_folder(settings.path).is_dir()} if settings.agent in CODING_AGENTS else {}),
        "problems": list(filter(None, [node_problem, *recall_problems, _rejections_in(queue)])),
    }


def _recall_problems(settings: Settings) -> list[str]:
    try:
        require_fts5()
    except DkgError as error:
        return [f"Recall is off. {error}"]
    return [" ".join(fault) for fault in status_of(settings).obstacles()]


def _node_problem(settings: Settings) -> str | None:
    try:
        fault = fault_in_memory(settings.account, settings.node(_PATIENCE_SECONDS), settings.agent)
    except DkgError as error:
        if error.status == 401:
            return "The DKG node accepts no token that this machine has. Restart it: `dkg stop`, then `dkg start`."
        return str(error)
    return unfinished_erase(settings.account) or (" ".join(fault) if fault else None)


def _describe(agent: Json) -> Iterator[str]:
    state = "connected" if agent["connected"] else "not connected"
    yield f"{agent['agent']}: {state}"
    if policy := agent.get("policy"):
        turns = "stored, with secrets masked" if policy["store_turns"] else "not stored"
        if policy["store_turns"] and agent["not_stored_here"]:
            turns = f"not stored here: {agent['not_stored_here']}"
        rows = {
            "turns": turns,
            "hooks": "" if agent.get("hooks_have_run", True) else _NO_HOOK_YET,
            "kept for": f"{policy['retention_days']} days" if "retention_days" in policy else "",
            "never in": ", ".join(map(str, policy["exclude_paths"])),
            "recall": _RECALL[policy["recall_from"]],
            "teams": ", ".join(policy.get("team_graphs", [])),
            "chats of": ", ".join(map(str, policy["chat_owners"])),
            "guards": ", ".join(f"{name} {_openness(policy[guard])}" for guard, name in _GUARDS.items()),
            "node": f"{agent['node']['url']} {'works' if agent['node']['works'] else 'does not work'}",
            "queue": "{waiting} waiting, {rejected} rejected".format(**agent["queue"]),
        }
        yield from (f"  {name:9}{value}" for name, value in rows.items() if value)
        yield from (f"  warning  {warning}" for warning in agent["recall"]["warnings"])
    yield from (f"  problem  {problem}" for problem in agent["problems"])


def _openness(allowed: bool | list[str]) -> str:
    if isinstance(allowed, list):
        return f"open in {' and '.join(map(str, allowed))}"
    return "open" if allowed else "closed"


VERBS = [
    Verb("status", "Show what each agent stores, and whether memory works. Exits 1 if not.", _status, reads=True),
]
