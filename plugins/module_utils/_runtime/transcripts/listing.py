"""The answer of prime_transcripts_info."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from ..errors import DkgError
from .consent import Consent
from .damage import Damage
from .places import Places
from .quotation import Quotation
from .search import Query, Tally, scores
from .selection import Overview, Selection, newest_first
from .summary import Listener, summarise
from .transcript import read

Record = dict[str, Any]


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
