"""Sharing a fact with a team, and withdrawing it. Neither is queued: nothing leaves the machine later and unseen."""

from __future__ import annotations

from collections.abc import Sequence

from ...capture.remember import MASKED_NOTE, permitted_edit
from ...settings import Settings
from ...shared.environment import SHARING
from ...shared.errors import DkgError, GuardError
from ...shared.text import Json
from ...store.database import store_of
from ...store.edits import BadEditError, Edit
from ...store.places import team_place
from ...tools import guards
from ..mirror import record_own
from .graph import LONGEST_TEXT, Statement, TeamGraph, in_force
from .source import record_of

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
    edit = permitted_team_edit(settings, arguments)
    graph = TeamGraph(settings.node(_REQUEST_SECONDS), arguments["team"])
    graph.require_private()
    author = graph.own_author()
    own = in_force(graph.read(author.peer_id))
    old = edit.displaced_among([fact.text for fact in own])
    if edit.sought and not old:
        raise DkgError(
            f"This machine has shared no fact with that text in {graph.id}. Only its author can withdraw one."
        )
    edit.require_one_among(sorted(old))
    gone = [fact for fact in own if fact.text in old and (edit.action == "remove" or fact.text != edit.content)]
    said = [fact.withdrawal() for fact in gone]
    if edit.action != "remove":  # the same fact again puts off its expiry
        said += [fact for fact in own if fact.text == edit.content] or [Statement.fact(author, edit.content)]
    _tell(settings, graph, said)
    result = {"success": True, "action": edit.action, "team": graph.id, "author": author.peer_id}
    withdrawn = {"removed": [fact.text for fact in gone], **({"note": WITHDRAWN_NOTE} if gone else {})}
    return {**result, **withdrawn, **(MASKED_NOTE if edit.was_masked else {})}


def withdraw(settings: Settings, team: str, facts: Sequence[Statement]) -> None:
    _tell(settings, TeamGraph(settings.node(_REQUEST_SECONDS), team), [fact.withdrawal() for fact in facts])


def _tell(settings: Settings, graph: TeamGraph, statements: Sequence[Statement]) -> None:
    graph.share(statements)
    if len(graph.judge(statements).vouched) < len(statements):
        raise DkgError(f"The node took this for {graph.id}, but does not name its author, so no recall will heed it.")
    record_own(
        store_of(settings.account),
        team_place(graph.id),
        [record_of(each, graph.id, is_own=True) for each in statements],
    )
