"""What the store holds, and which part of it a search may see."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import NamedTuple

from ..shared import clock
from ..shared.knowledge import holds_in
from ..shared.text import Json

FACT, TURN, DOCUMENT, TEAM_FACT, KNOWLEDGE = KINDS = ("fact", "turn", "document", "team_fact", "knowledge")
"""Each is ranked by itself, so no teammate can crowd out the developer's own."""
FACTS = (FACT, TEAM_FACT)
TRIPLE = "triple"
"""Whatever else another program has put among the facts. It is kept, and never searched."""
OWN_KINDS = (FACT, TURN, TRIPLE)
"""The store is the truth of these. Of the others it has only a copy."""

WORK = "work"
UNDONE = "undone"
"""The detail that says when a session went on without a turn, after a rewind."""
ENDED = "ended"
"""The detail that says how far a turn had got when it was read, in Unix seconds."""
STEP_TEXTS = ("command", "error", "changed")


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
    hidden: str = ""
    """When a removed fact that the turn quotes took it out of recall."""
    owner: str = ""
    """The agent whose node gets it."""
    details: Json = {}  # noqa: RUF012
    """Of a turn: its state, its work, and what only the node and an export need."""

    @property
    def key(self) -> int:
        return key_of(self.place, self.id)

    @property
    def seconds(self) -> float | None:
        return clock.unix_seconds(self.date)

    @property
    def day(self) -> str:
        """In this machine's time zone, which a model's "today" is in too."""
        seconds = self.seconds
        return self.date[:10] if seconds is None else time.strftime("%Y-%m-%d", time.localtime(seconds))

    @property
    def whole_text(self) -> str:
        return f"{self.text} {self.reply}" if self.reply else self.text

    @property
    def steps(self) -> list[Json]:
        """Of a turn: its commands, and the paths that it changed."""
        return list(self.details.get(WORK, {}).get("steps", ()))

    @property
    def is_undone(self) -> bool:
        return UNDONE in self.details

    @property
    def work_text(self) -> str:
        texts = (step[key] for step in self.steps for key in STEP_TEXTS if key in step)
        return "\n".join(dict.fromkeys([*texts, self.details.get(WORK, {}).get("branch", "")])).rstrip()

    @property
    def searched_text(self) -> str:
        return f"{self.whole_text}\n{self.work_text}" if WORK in self.details else self.whole_text


class Filter(NamedTuple):
    """What the developer narrows a search or a list to. By default it admits everything."""

    kinds: tuple[str, ...] = KINDS
    has_origin: Callable[[Origin], bool] = lambda _origin: True
    since: str = ""

    def admits(self, entry: Entry) -> bool:
        return entry.kind in self.kinds and self.has_origin(entry.origin) and entry.date >= self.since


class Scope(NamedTuple):
    places: frozenset[str]
    origin: Origin | None = None
    """Of the session that asks. Without one, every turn counts as its own."""
    recall_from: str = "all"
    since: str = ""
    """Turns before this date are left out."""
    without_session: str = ""
    without_prompts: frozenset[str] = frozenset()
    """Two ways to name the turns that the session still has before it."""
    compacted_at: str = ""
    """A compaction has taken the session's turns from before this date away."""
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

    def recalls(self, entry: Entry) -> bool:
        """Whether a model may be given it."""
        if entry.kind == KNOWLEDGE and self.origin and not holds_in(entry.details["projects"], self.origin.project):
            return False
        is_expired = entry.kind == TURN and entry.date < self.since
        return entry.place in self.places and self.allows(entry.origin) and not is_expired

    def has_in_context(self, entry: Entry) -> bool:
        is_own = bool(entry.session) and entry.session == self.without_session and entry.date >= self.compacted_at
        return entry.kind == TURN and (is_own or entry.text in self.without_prompts)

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
    work: str = ""
    """The part of a turn's work that bears on the question."""


def short_id(name: str) -> str:
    """Short enough to type."""
    import hashlib  # which loads OpenSSL, and no prompt should wait for that

    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]


def key_of(*names: str) -> int:
    """An index on the names themselves would be larger than most facts."""
    import hashlib

    digest = hashlib.blake2b("\n".join(names).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)


def stamp(seconds: float) -> str:
    """As an entry's date."""
    return clock.iso_stamp(clock.at(seconds))
