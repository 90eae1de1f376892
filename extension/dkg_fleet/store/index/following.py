"""From the exchanges that match a prompt to all that are worth giving: those on their subjects, and their changes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .links import Linker
from .outlines import Span, Spans

# Chances: that a match is worth following up, and of being worth any room.
FOLLOWED, LEAST = 0.1, 0.05
LINKED, LINKED_IN_A_SESSION = 0.25, 0.5  # of one subject. Chores follow any exchange, and seldom change it

_NEARLY = 0.3  # the share of another's chance with which one counts as about as likely
_MOST_FOLLOWED, _MOST_GIVEN, _MOST_MENTIONS = 2, 5, 3


class Following:
    def __init__(self, linker: Linker, spans: Spans, own: Mapping[Span, float]) -> None:
        """`own` has the chances of those that match the prompt themselves."""
        self._linker, self._spans, self._own = linker, spans, own
        self.chances = dict(own)
        """With what each gains by being on the subject of another."""
        self._subjects: dict[Span, Span] = {}

    def subject_of(self, span: Span) -> Span:
        return self._subjects.get(span, span)

    def worth_giving(self, rivals: Sequence[Span]) -> list[Span]:
        """The likeliest, and the last on the best one's subject. A few single turns on it do not count as places."""
        self._follow(rivals)
        self._join()
        likely = _likeliest(self.chances, len(self.chances), LEAST)
        if len(likely) <= _MOST_GIVEN:
            return likely
        on_it = [span for span in likely if self._subjects.get(span) is self.subject_of(likely[0])]
        mentions = sum(span in on_it and len(span.numbers) == 1 for span in likely[:_MOST_GIVEN])
        given = likely[: _MOST_GIVEN + min(mentions, _MOST_MENTIONS)]
        return list(dict.fromkeys([*given, *self._spans.after(likely[0], on_it)[:1]]))

    def _follow(self, rivals: Sequence[Span]) -> None:
        followed = _likeliest(self._own, _MOST_FOLLOWED, FOLLOWED)
        links = {span: self._linker.chances(span, rivals) for span in followed}
        for span in followed:
            self._subjects.setdefault(span, span)
            self._add(span, self._own[span], links[span])
        # A question that was asked before matches best, but a change has the words of the talk that settled it.
        if followed and (fullest := _fullest(followed[0], links[followed[0]])) not in followed:
            onward = self._linker.chances(fullest, rivals)
            later = (one for one in self._spans.after(fullest, onward) if one.session != fullest.session)
            changes = {one: onward[one] for one in later if one is not followed[0]}
            self._add(fullest, min(1, self.chances[fullest]), changes)
        for span in _likeliest(self.chances, _MOST_GIVEN, FOLLOWED):
            if span not in followed:
                self._add(span, self.chances[span], self._linker.sequels(span))

    def _add(self, span: Span, chance: float, links: Mapping[Span, float]) -> None:
        for other, link in links.items():
            self.chances[other] = self.chances.get(other, 0) + chance * link
            if link >= (LINKED_IN_A_SESSION if other.session == span.session else LINKED):
                self._subjects.setdefault(other, self._subjects.setdefault(span, span))

    def _join(self) -> None:
        """Two in a row that are about as likely become one, which takes less room and is read in its order."""
        chances, last = self.chances, None
        for span in sorted((one for one in chances if chances[one] >= LEAST), key=lambda one: one.numbers):
            if last and last.runs_into(span):
                lesser, likelier = sorted((last, span), key=chances.__getitem__)
                if chances[lesser] > _NEARLY * chances[likelier]:
                    span = last.plus(span)
                    chances[span], self._subjects[span] = chances.pop(likelier), self.subject_of(likelier)
                    del chances[lesser]
            last = span


def _fullest(span: Span, links: Mapping[Span, float]) -> Span:
    """Itself, unless another session is on its subject and says much more."""
    linked = (one for one, link in links.items() if link >= LINKED and one.session != span.session)
    return max([span, *linked], key=lambda one: len(one.terms) * (1.8 if one is span else 1))


def _likeliest(chances: Mapping[Span, float], count: int, least: float) -> list[Span]:
    return [span for span in sorted(chances, key=chances.__getitem__, reverse=True)[:count] if chances[span] >= least]
