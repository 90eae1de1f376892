"""What we know of a turn and the node's own record has no place for, kept on the node beside the turns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from ..projects import main_folder_of
from ..settings import Settings
from ..shared import clock, rdf
from ..shared.client import Asset, Node, append
from ..shared.text import well_formed
from .namespace import NAMESPACE

NOTES = Asset("agent-context", "turn-notes")
FORGOTTEN = f"{NAMESPACE}forgotten"
"""When the developer asked for the turn to be forgotten."""
HIDDEN = f"{NAMESPACE}hidden"
"""When it was hidden for a removed fact's sake. Nobody has named it, so `erase --forgotten` leaves it."""
MARKS = {"forgotten": FORGOTTEN, "hidden": HIDDEN}
_MARKS_IN_A_WRITE = 5000


class Origin(NamedTuple):
    """Where a turn was made. Each field is a predicate below NAMESPACE. Turns from before 1.1 have none."""

    project: str
    agent: str
    profile: str = ""
    folder: str = ""  # of a project that is named by its remote, so that an import can heed exclusions

    @classmethod
    def of(cls, settings: Settings) -> Origin:
        folder = well_formed(str(main_folder_of(settings.cwd, settings.home)))
        return cls(settings.project, settings.agent, settings.profile, "" if folder == settings.project else folder)

    def quads(self, subject: str) -> list[dict[str, str]]:
        return [
            {"subject": subject, "predicate": NAMESPACE + name, "object": rdf.literal(value)}
            for name, value in self._asdict().items()
            if value
        ]


def subject_of(node_session_id: str, turn_id: str) -> str:
    """The node tells turns apart by these two, so the subject is known before it has stored one."""
    return f"{NAMESPACE}turn:{quote(node_session_id, safe=':')}/{quote(turn_id, safe=':')}"


def mark(node: Node, predicate: str, subjects: Sequence[str]) -> None:
    """With one of MARKS."""
    when = rdf.literal(clock.iso_stamp(clock.now()))
    for start in range(0, len(subjects), _MARKS_IN_A_WRITE):
        page = subjects[start : start + _MARKS_IN_A_WRITE]
        append(node, NOTES, [{"subject": subject, "predicate": predicate, "object": when} for subject in page])
