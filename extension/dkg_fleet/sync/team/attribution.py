"""How a team's fact is shown. Another machine wrote its text, so all that is said about it comes from elsewhere."""

from __future__ import annotations

import unicodedata

from ...store.entries import Entry
from ...store.places import team_in
from .statements import Statement

OWN = "own"
"""In the index, the session of the facts that this node has shared."""

_JOINERS = "\u200c\u200d"  # which Persian, Indic scripts and emoji need


def attribution(entry: Entry) -> dict[str, str]:
    author = Statement.stored_under(entry.subject, entry.text).author
    name = {"unverified_name": author.name} if author.name else {}
    return {"team": team_in(entry.place), "author": author.peer_id, **name}


def visible(text: str) -> str:
    """Without the characters that a model would read and a person would not see."""
    return "".join(
        letter
        for letter in text
        if letter.isspace()
        or letter in _JOINERS
        or (unicodedata.category(letter) not in ("Cc", "Cf", "Cs") and not "\U000e0000" <= letter <= "\U000e0fff")
    )
