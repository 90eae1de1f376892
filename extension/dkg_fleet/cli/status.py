"""`status`: for each agent, whether memory works and by which rules."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..capture.consent import why_nothing_is_stored
from ..choices import Choices
from ..settings import Connection, Settings
from ..shared.connections import CODING_AGENTS
from ..shared.environment import ADMIN, MESSAGING, PUBLISH, SHARING
from ..shared.errors import DkgError
from ..shared.text import Json
from ..tools import guards
from .pausing import describe_pause
from .verb import Answer, Caller, Verb

if TYPE_CHECKING:
    from ..sync.backlog import Backlog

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
        "store_work": settings.store_work,
        **({"import_history": True} if settings.import_history else {}),
        "exclude_paths": settings.exclude_paths,
        "recall_from": settings.recall_from,
        **({"retention_days": settings.retention_days} if settings.retention_days else {}),
        "chat_owners": settings.chat_owners,
        **({} if settings.use_node else {"use_node": False}),
        **({"team_graphs": settings.team_graphs} if settings.team_graphs else {}),
        **{guard: not guards.refusal(guard, settings) and getattr(settings, guard) for guard in _GUARDS},
    }


def describe_refusals(backlog: Backlog) -> str:
    """For the developer alone, since the node's reason may quote a conversation."""
    reason = list(backlog.refused.values())[-1]
    return f"{backlog.refusal} The last reason: {reason} They are tried again from time to time."


def _status(caller: Caller, _arguments: Namespace) -> Answer:
    choices = Choices.read(caller.account)
    agents = [_examine(caller, connection, choices) for connection in caller.connections]
    pause = choices.current_pause
    lines = [line for agent in agents for line in _describe(agent)] or ["No agent is connected."]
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
    from ..condition import Condition  # which --help should not wait for

    faults, backlog, was_late, hooks_have_run, transcript_faults = Condition.of(settings)
    node_problem, lost = _examine_node(settings) if settings.use_node else (None, 0)
    warnings = ["The last recall was cut short by its deadline."] * was_late
    of_teams = list(_team_troubles(settings)) if settings.team_graphs and not faults else []
    if backlog.trouble and not node_problem and backlog.trouble not in of_teams:
        warnings.append(f"The node's copy may be behind. {backlog.trouble}")
    problems = [
        *of_teams,
        *map(" ".join, [*faults, *transcript_faults]),
        node_problem,
        describe_refusals(backlog) if backlog.refused else None,
    ]
    return {
        **found,
        "connected": True,
        "policy": policy_of(settings),
        "not_stored_here": why_nothing_is_stored(settings, choices) or (choices.current_pause and "you have paused it"),
        "node": {"url": settings.access.url, "works": node_problem is None} if settings.use_node else None,
        "queue": {"waiting": backlog.waiting + lost, "rejected": len(backlog.refused), "deletions": backlog.deletions},
        "recall": {"works": not faults, "warnings": warnings},
        **({"hooks_have_run": hooks_have_run} if settings.agent in CODING_AGENTS else {}),
        "problems": list(filter(None, problems)),
    }


def _team_troubles(settings: Settings) -> Iterator[str]:
    from ..store.database import store_of
    from ..store.notes import TEAM_STANDING
    from ..sync.team.exchange import trouble_in

    standings = store_of(settings.account, is_read_only=True).read(lambda tables: tables.notes(TEAM_STANDING))
    return (trouble_in(team, one) for team in settings.team_graphs if (one := standings.get(TEAM_STANDING + team)))


def _examine_node(settings: Settings) -> tuple[str | None, int]:
    from ..condition import examine_node

    try:
        fault, lost = examine_node(settings, settings.node(_PATIENCE_SECONDS))
    except DkgError as error:
        if error.status == 401:
            return "The DKG node accepts no token that this machine has. Restart it: `dkg stop`, then `dkg start`.", 0
        return f"{error} Memory works from the store meanwhile.", 0
    return (" ".join(fault) if fault else None), lost


def _describe(agent: Json) -> Iterator[str]:
    state = "connected" if agent["connected"] else "not connected"
    yield f"{agent['agent']}: {state}"
    if policy := agent.get("policy"):
        turns = "stored, with secrets masked" if policy["store_turns"] else "not stored"
        if policy["store_turns"] and agent["not_stored_here"]:
            turns = f"not stored here: {agent['not_stored_here']}"
        node = agent["node"]
        rows = {
            "turns": turns,
            "work": "stored with them"
            * (policy["store_turns"] and policy["store_work"] and not agent["not_stored_here"]),
            "hooks": "" if agent.get("hooks_have_run", True) else _NO_HOOK_YET,
            "kept for": f"{policy['retention_days']} days" if "retention_days" in policy else "",
            "never in": ", ".join(map(str, policy["exclude_paths"])),
            "recall": _RECALL[policy["recall_from"]],
            "teams": ", ".join(policy.get("team_graphs", [])),
            "chats of": ", ".join(map(str, policy["chat_owners"])),
            "guards": ", ".join(f"{name} {_openness(policy[guard])}" for guard, name in _GUARDS.items()),
            "node": f"{node['url']} {'works' if node['works'] else 'does not work'}" if node else "none is used",
            "queue": node and "{waiting} waiting, {rejected} rejected, {deletions} to delete".format(**agent["queue"]),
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
