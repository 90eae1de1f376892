"""The verb that shares a fact or a fix with a team. `forget` withdraws it."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace

from ..projects import is_folder
from ..shared.environment import SHARING
from ..shared.errors import DkgError
from ..shared.text import printable
from ..tools import guards
from .verb import Answer, Caller, Verb


def _share(caller: Caller, arguments: Namespace) -> Answer:
    from ..sync.team.sharing import edit_team, permitted_team_edit  # which no other verb should wait for

    agents = caller.connected_agents()
    teams = sorted({team for settings in agents for team in settings.team_graphs})
    if not teams:
        raise DkgError("No agent here has a team. The operator can name one in team_graphs.")
    team = arguments.team or (teams[0] if len(teams) == 1 else None)
    if team not in teams:
        raise DkgError(f"Say which of your teams it is for, with --team: {', '.join(teams)}.")
    members = [settings for settings in agents if team in settings.team_graphs]
    settings = min(members, key=lambda each: bool(guards.refusal(SHARING, each, team)))
    wishes = [{"action": "add", "content": text, "team": team} for text in _texts(caller, arguments.words)]
    lines = [f"  {line}" for wish in wishes for line in permitted_team_edit(settings, wish).content.splitlines()]
    if not arguments.yes:
        shown = [f"Every member of {team} gets a copy, which cannot be taken back:", *lines]
        if caller.confirm is None:
            return Answer([*shown, "Nothing was shared yet. To share it, add --yes."], is_well=False)
        if not caller.confirm("\n".join([*map(printable, shown), "Share it?"])):
            return Answer(["Nothing was shared."], is_well=False)
    if waiting := [edit_team(settings, wish) for wish in wishes][-1].get("waiting"):
        return Answer([f"Not yet shared with {team}:", *lines, waiting])
    return Answer([f"Shared with {team}:", *lines, f"`{caller.command} forget` withdraws it from the team's recall."])


def _texts(caller: Caller, words: list[str]) -> list[str]:
    """The words themselves, or the fact with that id, or the fixes in that turn."""
    from ..recall.failure import account_of
    from ..store.review import Review
    from ..sync.team.fixes import text_of_fix

    if not re.fullmatch("[0-9a-f]{16}", text := " ".join(words)):
        return [text]
    review = Review(caller.memory())
    if not (found := [one for one in review.with_ids([text]) if one.entry.kind in ("fact", "turn")]):
        raise DkgError(f"None of your facts or turns has the id {text}. `{caller.command} search` shows ids.")
    if (entry := found[0].entry).kind == "fact":
        return [entry.text]
    if not (fixes := {fix.signature: fix for fix in review.fixes(found)[0]}):
        raise DkgError(f"That turn has no fix, and a turn itself is never shared. See `{caller.command} show {text}`.")
    if not entry.origin.project or is_folder(entry.origin.project):
        raise DkgError("That fix is from a project with no remote, so no teammate's agent would know it for theirs.")
    return [text_of_fix(entry.origin.project, account_of(fix)) for fix in fixes.values()]


def _takes_a_fact(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="FACT", help="its text or id, or the id of a turn that has a fix")
    parser.add_argument("--team", metavar="GRAPH", help="if you are in several")
    parser.add_argument("--yes", action="store_true", help="do not ask first")


VERBS = [
    Verb("share", "Share a fact or a fix with your team. It shows it, masked, and asks first.", _share, _takes_a_fact)
]
