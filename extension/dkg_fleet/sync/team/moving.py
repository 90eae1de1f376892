"""Taking a team's facts to a fresh graph, for dkg_context_graph."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ...shared.client import Node
from ...shared.team_graphs import EVERYBODY
from .graph import TeamGraph
from .statements import in_force


def carry_over(node: Node, old_graph: str, new_graph: str, adopt: Collection[str] = (), check: bool = False) -> int:
    """This node's statements and those of the peer ids in `adopt`, as they are. Returns how many the new one lacked."""
    old, new = (TeamGraph(node, graph, graph) for graph in (old_graph, new_graph))
    if not old.is_joined:
        return 0
    authors = [""] if EVERYBODY in adopt else sorted({old.own_author.peer_id, *adopt})
    said, there = ([each for author in authors for each in graph.read(author)] for graph in (old, new))
    known, withdrawn = {each.key for each in there}, {each.key for each in there if each.is_withdrawal}
    lacking = [fact for fact in in_force(said) if fact.key not in known]
    # A member that is offline has the fact in its store, and is still to learn of the withdrawal.
    lacking += [each for each in said if each.is_withdrawal and each.key not in withdrawn]
    if lacking and not check:
        new.require_private().share(lacking)
    return len(lacking)


def announce_move(node: Node, old_graph: str, leavers: Sequence[str]) -> None:
    """Only the curator's word counts."""
    old = TeamGraph(node, old_graph, old_graph)
    if old.is_curated_here and old.leavers() is None:
        old.announce_move(leavers)
