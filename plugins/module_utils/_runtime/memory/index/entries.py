"""What the index holds, and which part of it a search may see."""

from __future__ import annotations

from typing import NamedTuple

FACT, TURN, DOCUMENT = KINDS = ("fact", "turn", "document")


class Origin(NamedTuple):
    """Where a turn was said. All is empty for a turn that was stored without one."""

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

    @property
    def whole_text(self) -> str:
        return f"{self.text} {self.reply}" if self.reply else self.text


class Removal(NamedTuple):
    """Hides the entry with this id or subject. With a text, it also hides the turns that repeat that text."""

    id: str
    text: str = ""


class Scope(NamedTuple):
    places: frozenset[str]
    """Whose entries are searched, and whose removals hold."""
    origin: Origin = Origin()
    """Of the session that asks."""
    recall_from: str = "all"
    since: str = ""
    """Turns before this date are left out."""
    without_ids: frozenset[str] = frozenset()
    """What the session has been shown already."""
    without_session: str = ""

    def is_foreign(self, origin: Origin) -> bool:
        """Whether that is another project's."""
        return origin.project not in ("", self.origin.project)

    def allows(self, origin: Origin) -> bool:
        if self.recall_from == "all":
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
