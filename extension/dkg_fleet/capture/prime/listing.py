"""Relevance: BM25 over whole sessions, from counts taken while each is read."""

from __future__ import annotations

import math
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Protocol

from ...shared.disk import MIB
from ...shared.errors import DkgError
from ...shared.text import well_formed
from ..damage import Damage
from ..masking import masked
from .messages import Change, Message, changes_in, message_in, text_of
from .places import Places
from .selection import Consent, Overview, Selection, newest_first
from .transcript import Transcript, read

MOST_WORDS = 32
# Editing a file says more about a session than mentioning it.
_PATH_WEIGHT, _WRITTEN_WEIGHT = 5, 2
_SATURATION, _LENGTH_PENALTY = 1.2, 0.5
_BATCH = 64 * 1024
_SNIPPET_MARGIN = 80


MOST_TEXT = 16 * MIB
_SNIPPETS = 3


LAST_MESSAGES = 3


Record = dict[str, Any]


class Query:
    def __init__(self, search: str) -> None:
        words = dict.fromkeys(word.strip("\"'`,;:.!?()[]{}") or word for word in search.lower().split())
        if len(words) > MOST_WORDS:
            raise DkgError(f"search has more than the limit of {MOST_WORDS} words. Give the telling ones.")
        self.patterns = [re.compile(_at_start_of_word(word)) for word in words]

    def snippet(self, text: str) -> str | None:
        for pattern in self.patterns:
            if match := re.search(pattern.pattern, text, re.IGNORECASE):
                return " ".join(text[max(0, match.start() - _SNIPPET_MARGIN) : match.end() + _SNIPPET_MARGIN].split())
        return None


class Tally:
    """How often one session has each word of a query."""

    def __init__(self, query: Query) -> None:
        self.counts = [0] * len(query.patterns)
        self.length = 0
        self._query = query
        self._batch: list[str] = []
        self._counted = 0

    def said(self, message: Message) -> bool:
        text = text_of(message)
        self._add(text)
        return bool(text)

    def changed(self, changes: list[Change]) -> None:
        for change in changes:
            self._add(f"{change.path}\n" * _PATH_WEIGHT + f"{change.new}\n" * _WRITTEN_WEIGHT)

    def flush(self) -> None:
        text = "\n".join(self._batch).lower()
        self.counts = [count + len(word.findall(text)) for count, word in zip(self.counts, self._query.patterns)]
        self._batch.clear()
        self._counted = self.length

    def _add(self, text: str) -> None:
        self._batch.append(text)
        self.length += len(text) + 1
        if self.length - self._counted > _BATCH:
            self.flush()


def scores(tallies: Sequence[Tally]) -> list[float]:
    """Zero for a session that has none of the words."""
    found_in = [sum(map(bool, counts)) for counts in zip(*(tally.counts for tally in tallies))]
    rarities = [math.log(1 + (len(tallies) - found + 0.5) / (found + 0.5)) for found in found_in]
    usual_length = (sum(tally.length for tally in tallies) + 1) / (len(tallies) or 1)

    def score(tally: Tally) -> float:
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * tally.length / usual_length)
        # A word counts in full for being there at all, so that repeating one cannot make up for lacking another.
        return sum(rarity * (1 + count / (count + damping)) for rarity, count in zip(rarities, tally.counts) if count)

    return [score(tally) for tally in tallies]


def _at_start_of_word(word: str) -> str:
    """`port` finds `ports` but not `import`. The look-behind comes last, or the search would be far slower."""
    literal = re.escape(word)
    return f"{literal}(?<![a-z0-9]{literal})" if re.match("[a-z0-9]", word) else literal


class Quotation:
    """Listens to one transcript after another, within one limit for all."""

    def __init__(self, secrets: list[str]) -> None:
        self._secrets = secrets
        self._room = MOST_TEXT
        self._messages: list[dict[str, str]] = []
        self._changes: list[dict[str, str]] = []

    def said(self, message: Message) -> bool:
        if text := text_of(message):
            self._messages.append({"role": message["role"], "text": self._admit(text)})
        return bool(text)

    def changed(self, changes: list[Change]) -> None:
        for change in reversed(changes):
            self._changes.append({name: self._admit(text) for name, text in change._asdict().items()})

    def take(self, query: Query | None) -> dict[str, Any]:
        messages, changes = self._messages[::-1], self._changes[::-1]
        self._messages, self._changes = [], []
        if query is None:
            return {"messages": messages, "changes": changes}
        texts = [*(one["text"] for one in messages), *(f"{one['path']}: {one['new']}" for one in changes)]
        snippets = list(islice(filter(None, map(query.snippet, texts)), _SNIPPETS))
        return {"messages": messages, "changes": changes, "snippets": snippets}

    def _admit(self, text: str) -> str:
        self._room -= len(text)
        if self._room < 0:
            raise DkgError(
                f"The text of these transcripts is over the limit of {MOST_TEXT // MIB} MiB for include_text. "
                "Ask for fewer with limit, since, cwd or search."
            )
        return masked(well_formed(text), self._secrets)


class Listener(Protocol):
    """Hears the newest first."""

    def said(self, message: Message) -> bool:
        """Whether the message had any text."""

    def changed(self, changes: list[Change]) -> None:
        """Those of one cell, in their order."""


def summarise(transcript: Transcript, overview: Overview, listener: Listener | None, *, brief: bool) -> dict[str, Any]:
    """With `brief`, the listener hears only the task, the changes and the last messages."""
    depth = transcript.header.depth
    turns = heard = 0
    models: dict[str, int] = {}  # with the offset of the first use
    files: set[str] = set()
    task = None
    for offset, entry in transcript.branch():
        message = message_in(entry, depth) or {}
        role = message.get("role")
        if role == "toolResult":
            if changes := changes_in(message):
                files.update(change.path for change in changes)
                if listener:
                    listener.changed(changes)
        elif role in ("user", "assistant", "agent"):
            turns += role == "user"
            if isinstance(model := message.get("model"), str):
                models[model] = offset
            if listener and not (brief and heard >= LAST_MESSAGES):
                heard += listener.said(message)
            elif role == "user":
                task = message
    if listener and task:
        listener.said(task)
    return _record(overview, turns, sorted(models, key=models.__getitem__), sorted(files))


def _record(overview: Overview, turns: int, models: list[str], files: list[str]) -> dict[str, Any]:
    header, ancestors = overview.header, overview.source.ancestors
    # The agent looks for an id among the top-level sessions only.
    resumable = ancestors[0] if ancestors else header.id
    return {
        "id": header.id,
        "path": overview.source.path,
        "cwd": header.cwd,
        "started_at": header.started_at,
        "last_activity_at": overview.last_activity_at,
        "parent_id": ancestors[-1] if ancestors else None,
        "depth": header.depth,
        "turns": turns,
        "models": [well_formed(model) for model in models],
        "files_changed": [well_formed(path) for path in files],
        "resume": f"cd {shlex.quote(header.cwd)} && prime-agent --resume {shlex.quote(resumable)}",
    }


@dataclass(frozen=True)
class Listing:
    places: Places
    selection: Selection
    subagents: str
    damage: Damage
    consent: Consent

    def find(self, search: str | None, limit: int | None, quotation: Quotation | None) -> list[Record]:
        if limit is not None and limit < 1:
            raise DkgError(f"limit is {limit}. Give 1 or more, or leave it out to get all.")
        query = Query(search) if search and search.strip() else None
        sources = chain(self.places.sessions(), () if self.subagents == "none" else self.places.subagents())
        overviews = newest_first(sources, self.selection, self.damage)
        if self.subagents == "none":
            overviews = (overview for overview in overviews if not overview.header.depth)
        if query:  # a match would tell what was said
            overviews = (overview for overview in overviews if not self.consent.why_withheld(overview))
        if query is None:
            newest = sorted(islice(overviews, limit), key=lambda overview: -overview.last_activity)
            records = [self._record(overview, quotation, None, self.damage) for overview in newest]
        elif quotation is None:
            records = [record for _overview, record in self._ranked(overviews, query)[:limit]]
        else:  # only the winners are worth their text, so they are read again
            records = [
                self._record(one, quotation, query, Damage())
                for one, _first_reading in self._ranked(overviews, query)[:limit]
            ]
        return [record for record in records if record]

    def _ranked(self, overviews: Iterable[Overview], query: Query) -> list[tuple[Overview, Record | None]]:
        candidates, tallies = [], []
        for overview in overviews:
            tally = Tally(query)
            record = self._summarise(overview, tally, self.damage)
            tally.flush()
            candidates.append((overview, record if any(tally.counts) else None))
            tallies.append(tally)
        best_first = sorted(zip(scores(tallies), candidates), key=lambda pair: -pair[0])
        return [(overview, record) for _score, (overview, record) in best_first if record]

    def _record(
        self, overview: Overview, quotation: Quotation | None, query: Query | None, damage: Damage
    ) -> Record | None:
        withheld = self.consent.why_withheld(overview) if quotation else None
        record = self._summarise(overview, None if withheld else quotation, damage)
        text = {**quotation.take(query), "withheld": withheld} if quotation else {}
        return record and {**record, **text}

    def _summarise(self, overview: Overview, listener: Listener | None, damage: Damage) -> Record | None:
        brief = self.subagents == "summary" and overview.header.depth > 0
        return read(overview.source, damage, lambda found: summarise(found, overview, listener, brief=brief))
