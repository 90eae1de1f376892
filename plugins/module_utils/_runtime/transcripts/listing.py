"""The answer of prime_transcripts_info."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from ..errors import FleetError
from .damage import Damage
from .places import Places
from .quotation import Quotation
from .search import Query, Tally, scores
from .selection import Selection, Sighting, newest_first
from .summary import Listener, summarise
from .transcript import read

Record = dict[str, Any]


@dataclass(frozen=True)
class Listing:
    places: Places
    selection: Selection
    subagents: str
    damage: Damage

    def find(self, search: str | None, limit: int | None, quotation: Quotation | None) -> list[Record]:
        if limit is not None and limit < 1:
            raise FleetError(f"limit is {limit}. Give 1 or more, or leave it out to get all.")
        query = Query(search) if search and search.strip() else None
        sources = chain(self.places.sessions(), () if self.subagents == "none" else self.places.subagents())
        sightings = newest_first(sources, self.selection, self.damage)
        if self.subagents == "none":
            sightings = (sighting for sighting in sightings if not sighting.header.depth)
        if query is None:
            newest = sorted(islice(sightings, limit), key=lambda sighting: -sighting.last_activity)
            records = [self._record(sighting, quotation, None, self.damage) for sighting in newest]
        elif quotation is None:
            records = [record for _sighting, record in self._ranked(sightings, query)[:limit]]
        else:  # only the winners are worth their text, so they are read again
            records = [
                self._record(one, quotation, query, Damage())
                for one, _first_reading in self._ranked(sightings, query)[:limit]
            ]
        return [record for record in records if record]

    def _ranked(self, sightings: Iterable[Sighting], query: Query) -> list[tuple[Sighting, Record | None]]:
        candidates, tallies = [], []
        for sighting in sightings:
            tally = Tally(query)
            record = self._summarise(sighting, tally, self.damage)
            tally.flush()
            candidates.append((sighting, record if any(tally.counts) else None))
            tallies.append(tally)
        best_first = sorted(zip(scores(tallies), candidates), key=lambda pair: -pair[0])
        return [(sighting, record) for _score, (sighting, record) in best_first if record]

    def _record(
        self, sighting: Sighting, quotation: Quotation | None, query: Query | None, damage: Damage
    ) -> Record | None:
        record = self._summarise(sighting, quotation, damage)
        text = quotation.take(query) if quotation else {}
        return record and {**record, **text}

    def _summarise(self, sighting: Sighting, listener: Listener | None, damage: Damage) -> Record | None:
        brief = self.subagents == "summary" and sighting.header.depth > 0
        return read(sighting.source, damage, lambda found: summarise(found, sighting, listener, brief=brief))
