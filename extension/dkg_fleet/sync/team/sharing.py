"""Sharing a fact with a team, and withdrawing it. Both go into the store, and wait there if the node is down."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import partial

from ...capture.remember import MASKED_NOTE, permitted_edit
from ...settings import Settings
from ...shared.config import DAY_SECONDS
from ...shared.environment import SHARING
from ...shared.errors import DkgError, GuardError, NodeUnavailableError
from ...shared.text import Json
from ...store.database import store_of
from ...store.edits import BadEditError, Edit
from ...store.entries import TEAM_FACT
from ...store.notes import TEAM_STANDING, TEAM_UNSENT
from ...store.places import team_place
from ...store.tables import Tables
from ...store.visibility import withdrawn_in
from ...tools import guards
from ..waking import wake
from .attribution import OWN, visible
from .exchange import BEHIND, NOT_SENT, OUT, send, take_in, trouble_in
from .graph import TeamGraph
from .source import entry_of
from .statements import LONGEST_TEXT, Statement

WITHDRAWN_NOTE = "A withdrawn fact is hidden from every member's recall. Its text stays on their disks."

_REQUEST_SECONDS = 60  # a member that is out of reach holds a share up for 20


def permitted_team_edit(settings: Settings, arguments: Json) -> Edit:
    """A withdrawal holds no text, so no guard or exclusion stops it."""
    team = arguments["team"]
    if team not in settings.team_graphs:
        others = f"This agent's teams are: {', '.join(settings.team_graphs)}. " if settings.team_graphs else ""
        raise GuardError(f"{team} is no team here. {others}The operator can add it to {settings.role}_team_graphs.")
    edit = permitted_edit(settings, arguments)
    if edit.action != "remove":
        guards.require_open(SHARING, settings, team)
        if edit.target == "user":
            raise GuardError("A fact about the user stays on this machine. Leave out team to keep it here.")
        if len(edit.content) > LONGEST_TEXT:
            raise BadEditError(f"A team's fact has {LONGEST_TEXT} characters at most, not {len(edit.content)}.")
    return edit


def edit_team(settings: Settings, arguments: Json) -> Json:
    """dkg_memory, with a team."""
    edit, team = permitted_team_edit(settings, arguments), arguments["team"]
    graph = _reach(settings, team)

    def work(tables: Tables) -> list[Statement]:
        own, text = _in_force(tables, team), visible(edit.content)
        old = edit.displaced_among([fact.text for fact in own])
        if edit.sought and not old:
            raise DkgError(f"This machine has shared no such fact in {team}. Only its author can withdraw one.")
        edit.require_one_among(sorted(old))
        gone = [fact for fact in own if fact.text in old and (edit.action == "remove" or fact.text != text)]
        # Where facts expire, the same one on a later day puts that off.
        since = 1000 * (time.time() - DAY_SECONDS) if graph and graph.expiry_days else 0
        if edit.action != "remove" and not any(fact.text == text and fact.ms >= since for fact in own):
            tables.put(entry_of(Statement.fact(NOT_SENT, text), team, is_own=True))
        _queue(team, gone, tables)
        return gone

    gone = store_of(settings.account).write(work)
    result = {"success": True, "action": edit.action, "team": team, "removed": [fact.text for fact in gone]}
    author = {"author": graph.own_author.peer_id} if graph else {}
    masked = MASKED_NOTE if edit.was_masked else {}
    notes = {"note": WITHDRAWN_NOTE * bool(gone), "waiting": _send(settings, graph)}
    return {**result, **author, **{key: one for key, one in notes.items() if one}, **masked}


def withdraw(settings: Settings, team: str, facts: Sequence[Statement]) -> str:
    """Returns why the team has not been told yet, if it has not."""
    store_of(settings.account).write(partial(_queue, team, facts))
    try:
        return _send(settings, _reach(settings, team))
    except DkgError as error:
        return f"The team has not been told. {error}"


def _reach(settings: Settings, team: str) -> TeamGraph | None:
    """None if it will be in reach later."""
    store = store_of(settings.account)
    try:
        return take_in(store, settings.node(_REQUEST_SECONDS), team)
    except DkgError as error:
        standing = store.read(lambda tables: tables.note(TEAM_STANDING + team))
        if standing == OUT:
            raise GuardError(trouble_in(team, standing)) from None
        if standing == BEHIND or isinstance(error, NodeUnavailableError):
            return None
        raise


def _send(settings: Settings, graph: TeamGraph | None) -> str:
    cause = "The team is out of reach."
    try:
        if graph:
            send(settings, graph)
            return ""
    except DkgError as error:
        cause = str(error)
    wake(settings.account)
    return f"{cause} This is stored, and is sent as soon as it can be. `forget` takes it back."


def _in_force(tables: Tables, team: str) -> list[Statement]:
    own, withdrawn = tables.newest(TEAM_FACT, team_place(team)), withdrawn_in(tables)
    standing = (one for one in own if one.session == OWN and (one.place, one.id) not in withdrawn)
    return [Statement.stored_under(one.subject, one.text) for one in standing]


def _queue(team: str, withdrawn: Sequence[Statement], tables: Tables) -> None:
    for fact in withdrawn:
        if fact.author == NOT_SENT:
            tables.delete(team_place(team), fact.id)
        else:
            tables.execute("INSERT OR IGNORE INTO withdrawals VALUES (?, ?)", (team_place(team), fact.id))
    tables.set_note(TEAM_UNSENT + team, time.time())
