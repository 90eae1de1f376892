"""`import --history`: the past sessions of the connected agents."""

from __future__ import annotations

from ..access_log import DEVELOPER
from ..settings import Settings
from ..shared.errors import DkgError
from ..shared.text import Json
from .verb import Answer, Caller


def import_history(caller: Caller, name: str | None, *, is_confirmed: bool) -> Answer:
    from ..capture.past import Request, import_sessions  # which no other verb should wait for
    from ..sync.passes import gather
    from ..sync.waking import wake

    connected = caller.connected_agents()
    if not (agents := [one for one in connected if name in (None, one.name, one.agent)]):
        raise DkgError(f"No agent is called {name!r} here. There are: {', '.join(one.name for one in connected)}.")
    store, requests = gather(caller.memory()).store, list(map(Request, agents))
    if not is_confirmed:
        found = import_sessions(store, requests, DEVELOPER, is_dry=True)
        if not any(one["result"]["changed"] for one in found):
            return _answer("found", agents, found)
        kept = "They are kept as new turns are: masked, and none of an excluded folder or a pause."
        caller.require_consent([*_answer("found", agents, found).lines, kept], "Import them?")
    done = import_sessions(store, requests, DEVELOPER, is_dry=False)
    if any(one["result"]["changed"] for one in done):
        wake(caller.account)
    return _answer("imported", agents, done)


def _answer(verb: str, agents: list[Settings], outcomes: list[Json]) -> Answer:
    lines = []
    for agent, outcome in zip(agents, outcomes):
        count = outcome["result"]["imported"]
        amount = f"{verb} {count:,} turn(s) in {outcome['sessions']:,} session(s)." if count else "nothing new."
        lines += [f"{agent.name}: {amount}", *(f"  {warning}" for warning in outcome["warnings"])]
    return Answer(lines, is_well=not any(one["warnings"] for one in outcomes))
