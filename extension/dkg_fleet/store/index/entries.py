"""What the index holds, and which part of it a search may see."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import NamedTuple

from ..edits import loosely
from ..namespace import NAMESPACE

FACT, TURN, DOCUMENT, TEAM_FACT = KINDS = ("fact", "turn", "document", "team_fact")
"""Each is ranked by itself, so no teammate can crowd out the developer's own."""
FACTS = (FACT, TEAM_FACT)
NAMED, UNSEEN, REACH = "", "unseen", "reach"
"""The kinds of Removal."""


class Origin(NamedTuple):
    """Where a turn was said, or the project that a fact belongs to. Without a project, it is recalled everywhere."""

    project: str = ""
    agent: str = ""
    profile: str = ""


class Entry(NamedTuple):
    kind: str
    place: str
    """The graph, asset or layer that it is kept in, under any name that the caller likes."""
    id: str
    """Stable, and unique in its place."""
    text: str
    """Of a turn, the prompt."""
    reply: str = ""
    date: str = ""
    """ISO 8601, in UTC."""
    session: str = ""
    """Entries of one session are neighbours in the order in which they were added."""
    origin: Origin = Origin()
    subject: str = ""
    predicate: str = ""
    turn_id: str = ""

    @property
    def whole_text(self) -> str:
        return f"{self.text} {self.reply}" if self.reply else self.text


class Removal(NamedTuple):
    """Hides the entry with this id and, by its text, a fact whose id is `id_by_text`.

    An UNSEEN one hides a turn that nobody has named. A REACH belongs to the removal whose `reach_subject` gives its id,
    and its text is the date up to which the turns that quote the removed fact are hidden too.
    """

    id: str
    text: str = ""
    kind: str = NAMED

    @property
    def reach_subject(self) -> str:
        """Not the fact's own subject, which upstream's provider gives to many."""
        return f"{NAMESPACE}removal:{short_id(f'{self.id} {self.text}')}"

    @property
    def key(self) -> str:
        """An id holds no white space, but may have several removals."""
        return f"{self.id} {self.kind}".strip() + f"\n{self.text}"

    @classmethod
    def from_key(cls, key: str) -> Removal:
        name, _break, text = key.partition("\n")
        entry_id, _space, kind = name.partition(" ")
        return cls(entry_id, text, kind)


class Filter(NamedTuple):
    """What the developer narrows a search or a list to. By default it admits everything."""

    kinds: tuple[str, ...] = KINDS
    has_origin: Callable[[Origin], bool] = lambda _origin: True
    since: str = ""

    def admits(self, entry: Entry) -> bool:
        return entry.kind in self.kinds and self.has_origin(entry.origin) and entry.date >= self.since


class Scope(NamedTuple):
    places: frozenset[str]
    """Whose entries are searched, and whose removals hold."""
    origin: Origin | None = None
    """Of the session that asks. Without one, every turn counts as its own."""
    recall_from: str = "all"
    since: str = ""
    """Turns before this date are left out."""
    without_ids: frozenset[str] = frozenset()
    """What the session has been shown already."""
    without_session: str = ""
    without_prompts: frozenset[str] = frozenset()
    """Two ways to name the turns that the session still has before it."""
    removals: tuple[Removal, ...] = ()
    """Besides those in the index."""
    teams: tuple[str, ...] = ()
    """The places whose withdrawn facts also hide the turns that repeated them."""
    is_alias: Callable[[str], bool] = lambda _project: False
    """Whether a stored project is the session's under another name."""
    only: Filter = Filter()

    def is_foreign(self, origin: Origin) -> bool:
        """Whether that is another project's."""
        return bool(
            self.origin and origin.project not in ("", self.origin.project) and not self.is_alias(origin.project)
        )

    def allows(self, origin: Origin) -> bool:
        if self.origin is None or self.recall_from == "all":
            return True
        same_profile = not origin.agent or (origin.agent, origin.profile) == (self.origin.agent, self.origin.profile)
        return not self.is_foreign(origin) and (self.recall_from == "project" or same_profile)


class Hit(NamedTuple):
    entry: Entry
    score: float
    foreign: bool
    """It is another project's."""
    text: str
    reply: str
    """The parts of the entry's text and reply to show, each on one line."""


def short_id(name: str) -> str:
    """Short enough to type."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]


def id_by_text(text: str) -> str:
    return short_id(loosely(text))
