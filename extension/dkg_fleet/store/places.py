"""The parts of the store, and the node's assets that they are copied to."""

from __future__ import annotations

from urllib.parse import quote

from ..shared.node_names import TURNS_GRAPH, Asset

NAMESPACE = "urn:dkg-fleet:v1:"
"""The start of every subject and predicate that is ours."""

TURNS, NOTES = Asset(TURNS_GRAPH, "chat-turns"), Asset(TURNS_GRAPH, "turn-notes")
"""The node's UI reads only the first. The second has what the node's own record of a turn has no place for."""

DEFAULT_MEMORY = Asset(TURNS_GRAPH, "memory")
TURNS_PLACE, NOTES_PLACE, KNOWLEDGE_PLACE = "turns", "notes", "knowledge"


def facts_place(asset: Asset) -> str:
    return f"facts {asset.graph} {asset.name}"


def asset_in(place: str) -> Asset:
    return {TURNS_PLACE: TURNS, NOTES_PLACE: NOTES}.get(place) or Asset(*place.split(" ", 2)[1:])


def team_place(graph: str) -> str:
    return f"team {graph}"


def team_in(place: str) -> str:
    return place.removeprefix(team_place(""))


def note_subject(session: str, turn_id: str) -> str:
    return f"{NAMESPACE}turn:{quote(session, safe=':')}/{quote(turn_id, safe=':')}"
