"""The verb that shares a fact with a team. `forget` withdraws it."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..shared.environment import SHARING
from ..shared.errors import DkgError
from ..shared.text import printable
from ..tools import guards
from .verb import Answer, Caller, Verb


def _share(caller: Caller, arguments: Namespace) -> Answer:
    # Here, so that the other verbs start without the index and the masker.
    from ..sync.team.sharing import (
        edit_team,  # pylint: disable=import-outside-toplevel
        permitted_team_edit,
    )

    agents = caller.connected_agents()
    teams = sorted({team for settings in agents for team in settings.team_graphs})
    if not teams:
        raise DkgError("No agent here has a team. The operator can name one in team_graphs.")
    team = arguments.team or (teams[0] if len(teams) == 1 else None)
    if team not in teams:
        raise DkgError(f"Say which of your teams it is for, with --team: {', '.join(teams)}.")
    members = [settings for settings in agents if team in settings.team_graphs]
    settings = min(members, key=lambda each: bool(guards.refusal(SHARING, each, team)))
    wish = {"action": "add", "content": " ".join(arguments.words), "team": team}
    text = f"  {permitted_team_edit(settings, wish).content}"
    if not arguments.yes:
        shown = [f"Every member of {team} gets a copy, which cannot be taken back:", text]
        if caller.confirm is None:
            return Answer([*shown, "Nothing was shared yet. To share it, add --yes."], is_well=False)
        if not caller.confirm("\n".join([*map(printable, shown), "Share it?"])):
            return Answer(["Nothing was shared."], is_well=False)
    edit_team(settings, wish)
    return Answer([f"Shared with {team}:", text, f"`{caller.command} forget` withdraws it from the team's recall."])


def _takes_a_fact(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="FACT")
    parser.add_argument("--team", metavar="GRAPH", help="if you are in several")
    parser.add_argument("--yes", action="store_true", help="do not ask first")


VERBS = [Verb("share", "Share a fact with your team. It shows it, masked, and asks first.", _share, _takes_a_fact)]
