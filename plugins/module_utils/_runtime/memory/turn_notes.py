"""What we know of a turn and the node's own record has no place for, kept on the node beside the turns."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import quote

from ..node import rdf
from ..node.assets import Asset
from ..settings import Settings
from ..text import well_formed
from .namespace import NAMESPACE

NOTES = Asset("agent-context", "turn-notes")
FORGOTTEN = f"{NAMESPACE}forgotten"
"""When the developer asked for the turn to be hidden."""


class Origin(NamedTuple):
    """Where a turn was made. Each field is a predicate below NAMESPACE. Turns from before 1.1 have none."""

    project: str
    agent: str
    profile: str = ""

    @classmethod
    def of(cls, settings: Settings) -> Origin:
        return cls(well_formed(str(settings.project)), settings.agent, settings.profile)

    def quads(self, subject: str) -> list[dict[str, str]]:
        return [
            {"subject": subject, "predicate": NAMESPACE + name, "object": rdf.literal(value)}
            for name, value in self._asdict().items()
            if value
        ]


def subject_of(node_session_id: str, turn_id: str) -> str:
    """The node tells turns apart by these two, so the subject is known before it has stored one."""
    return f"{NAMESPACE}turn:{quote(node_session_id, safe=':')}/{quote(turn_id, safe=':')}"
