"""What removals hide."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache

from ..edits import has_words, loosely
from .entries import NAMED, REACH, TURN, UNSEEN, Entry, Removal, Scope, id_by_text, short_id
from .overlap import Overlap
from .tables import Tables
from .terms import terms

_FEWEST_WITHDRAWN_TERMS = 3  # a teammate chose the words, and must not be able to hide every turn with one
_EMPHASIS = str.maketrans("", "", "`*")
_SENTENCE_ENDS = " .!?\u3002"


class Forgotten:
    def __init__(self, removals: Collection[Removal], withdrawn: Collection[Entry] = ()) -> None:
        named = [one for one in removals if one.kind == NAMED]
        self._named = {one.id for one in named} | {id_by_text(one.text) for one in named if one.text}
        self._unseen = {one.id for one in removals if one.kind == UNSEEN}
        reaches = dict(sorted((one.id, one.text) for one in removals if one.kind == REACH))
        until = {one: reaches.get(short_id(one.reach_subject)) for one in named if one.text}
        self._removed = [(quotation(one.text), date) for one, date in until.items() if date]
        self._withdrawn = [
            (quotation(fact.text), fact.date) for fact in withdrawn if len(terms(fact.text)) >= _FEWEST_WITHDRAWN_TERMS
        ]
        self.unmigrated = [one for one, date in until.items() if date is None]
        """The removals of earlier releases, which record no reach."""
        self._overlap = Overlap(one.text for one in self.unmigrated)

    @classmethod
    def of(cls, tables: Tables, scope: Scope) -> Forgotten:
        withdrawn = (tables.get(team, removal.id) for team in scope.teams for removal in tables.removals([team]))
        removals = frozenset([*tables.removals(scope.places), *scope.removals])
        return _forgotten(removals, frozenset(filter(None, withdrawn)))

    def hides(self, entry: Entry) -> bool:
        return self.is_named(entry) or entry.id in self._unseen or self.hides_by_text(entry)

    def is_named(self, entry: Entry) -> bool:
        return entry.id in self._named

    def hides_by_text(self, turn: Entry) -> bool:
        """So that a removed fact does not come back through a turn."""
        if turn.kind != TURN:
            return False
        quotations = [one for one, until in self._removed if turn.date <= until]
        quotations += (one for one, since in self._withdrawn if since <= turn.date)
        return is_quoting(turn, quotations) or self._overlap.hides(turn)


_forgotten = lru_cache(maxsize=1)(Forgotten)


def quotation(fact: str) -> str:
    """A fact as it is looked for in a turn: whole, but for its case, spacing, emphasis and full stop."""
    return _plain(fact).rstrip(_SENTENCE_ENDS)


def is_quoting(turn: Entry, quotations: Collection[str]) -> bool:
    sides = [_plain(turn.text), _plain(turn.reply)] if quotations else []
    return any(one and one in side and has_words(side, one) for side in sides for one in quotations)


def _plain(text: str) -> str:
    return loosely(text.translate(_EMPHASIS))
