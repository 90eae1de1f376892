"""Taking a team's facts to a fresh graph. A node vouches only for who shared a fact, so each member takes its own."""

from __future__ import annotations

from collections.abc import Collection

from ...node.client import Node
from .graph import TeamGraph, in_force
from .statements import LONGEST_READ, Author, Statement


def carry_over(node: Node, old_graph: str, new_graph: str, adopt: Collection[str] = (), check: bool = False) -> int:
    """Returns how many facts and withdrawals the new graph lacked.

    The facts of the peer ids in `adopt`, who are not in the new graph, become this node's and name their first author.
    """
    old, new = TeamGraph(node, old_graph), TeamGraph(node, new_graph)
    own = old.own_author()
    said = old.read(own.peer_id)
    adopted = [_adopted(fact, own) for peer in sorted({*adopt} - {own.peer_id}) for fact in in_force(old.read(peer))]
    there = new.read(own.peer_id)
    known, standing = {each.key for each in there}, {each.key for each in in_force(there)}
    lacking = [fact for fact in dict.fromkeys([*in_force(said), *adopted]) if fact.key not in known]
    lacking += [each for each in said if each.is_withdrawal and each.key in standing]
    if lacking and not check:
        new.require_private()
        new.share(lacking)
    return len(lacking)


def authors_in(node: Node, graph: str) -> set[str]:
    """The peer ids that have a fact in force."""
    return {fact.author.peer_id for fact in in_force(TeamGraph(node, graph).read())}


def _adopted(fact: Statement, by: Author) -> Statement:
    text = f"(First shared by {fact.author.peer_id}.) {fact.text}"
    return Statement.fact(by, text if len(text) <= LONGEST_READ else fact.text, fact.ms)
