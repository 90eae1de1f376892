"""How a session was left: its last request, how that ended, what is still open, and its files."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from ..shared.text import Json
from ..store.attempts import only_looks
from ..store.entries import Entry
from ..store.index.prose import prose_of
from ..store.index.terms import routine_terms, telling, terms
from .lines import about, as_line, length_of
from .open_points import is_heading, open_in
from .sentences import Talk, condensed, start_of

_MOST_FOLLOW_UPS, _FEWEST_TERMS = 3, 2  # the last of a request that stands by itself
_CHORES = frozenset(terms("commit push pr merge ship"))
_COURTESIES = frozenset(
    terms(
        "hi hello hey thanks thx ty cheers bye perfect awesome lgtm danke merci gracias"
        " \u0441\u043f\u0430\u0441\u0438\u0431\u043e \u8c22\u8c22 \u3042\u308a\u304c\u3068\u3046"
    )
)
_BESIDE_THEM = frozenset(terms("git main origin open create pull request tomorrow night"))


class Ending:
    def __init__(self, turns: Sequence[Entry]) -> None:
        """The session's last ones, oldest first."""
        self.turns = turns
        self._last = max((place for place, turn in enumerate(turns) if not _closes(turn)), default=len(turns) - 1)
        self.turn = turns[self._last]
        """It stands for the session. What follows it only commits the work, or gives thanks."""
        self.branch: str = turns[-1].details.get("work", {}).get("branch", "")
        changed = dict.fromkeys(path for turn in reversed(turns) for path in _changed_in(turn))
        self._files = sorted(changed, key=os.path.isabs)  # the project's own first

    @property
    def is_small_talk(self) -> bool:
        return _closes(self.turn) and not self.turn.steps

    @property
    def has_work(self) -> bool:
        """Unlike a question or two."""
        return bool(self._files or self._points or self._last > 1)

    def line_within(self, room: int) -> str:
        """Empty if there is too little."""
        recent = self.turns[max(0, self._last - _MOST_FOLLOW_UPS) : self._last + 1]
        first = max((place for place, turn in enumerate(recent) if _stands_alone(turn.text)), default=0)
        chores = (turn for turn in self.turns[self._last + 1 :] if _CHORES.intersection(terms(turn.text)))
        talk = Talk([turn._replace(text="") for turn in (*recent[first:], *chores)])
        points = [*([one] for one in self._mishaps()), *self._points]
        whole = [" ".join(point) for point in points]
        item = {
            **about(self.turn._replace(date=self.turns[-1].date)),
            "by": self.turn.origin.agent,
            "branch": self.branch[:60],
            "last_request": start_of(prose_of(recent[first].text) or recent[first].text, room // 5),
            "ended": " ",
            "open": _fitting(whole if _size_of(whole) <= room * 2 // 5 else [one[0] for one in points], room * 2 // 5),
            "files": _fitting(self._files, room // 5),
        }
        elsewhere = {sentence for turn in talk.turns for point in open_in(turn.reply) for sentence in point}
        for_ending = room - len(as_line(item))

        def is_needless(sentence: str) -> bool:
            """Beside files, a table mostly lists them."""
            return sentence in elsewhere or is_heading(sentence) or (sentence[0] == "|" and bool(self._files))

        while True:
            (said,) = condensed([talk], for_ending, is_needless)
            line = as_line({**item, "ended": " ".join(turn["agent"] for turn in said)})
            if length_of(line) <= room or not said:
                return line if length_of(line) <= room else ""
            for_ending -= length_of(line) - room + 20

    @cached_property
    def _points(self) -> list[list[str]]:
        """The last that were named, unless a turn since then may have done them."""
        shows_its_work = any(turn.steps for turn in self.turns)
        for turn in reversed(self.turns):
            if points := open_in(turn.reply):
                return points
            has_done_something = not shows_its_work or _changed_in(turn) or _commands_of(turn)
            if has_done_something and not (_closes(turn) or turn.details.get("failure")):
                break
        return []

    def _mishaps(self) -> Iterator[str]:
        if failure := self.turns[-1].details.get("failure"):
            yield "The last request was interrupted." if failure == "aborted" else "The last request ended in an error."
        for step in [step for turn in self.turns[self._last :] for step in _commands_of(turn)][-1:]:
            if "error" in step:
                yield f"The last command failed: {step['command'][:80]}: {step['error'].splitlines()[0][:120]}"


def _closes(turn: Entry) -> bool:
    said = terms(turn.text[:200])
    has_such_a_word = not (_CHORES.isdisjoint(said) and _COURTESIES.isdisjoint(said))
    return has_such_a_word and not _own_terms(said) and not _changed_in(turn)


def _stands_alone(prompt: str) -> bool:
    return len(_own_terms(terms(prompt[:500]))) >= _FEWEST_TERMS or len(prompt.split()) > 4


def _own_terms(said: Sequence[str]) -> set[str]:
    return set(telling(said)) - _CHORES - _COURTESIES - _BESIDE_THEM - routine_terms()


def _changed_in(turn: Entry) -> list[str]:
    return [step["changed"] for step in turn.steps if "changed" in step]


def _commands_of(turn: Entry) -> list[Json]:
    return [step for step in turn.steps if "command" in step and not only_looks(step["command"])]


def _size_of(texts: Sequence[str]) -> int:
    return sum(len(text) + 3 for text in texts)


def _fitting(texts: Sequence[str], room: int) -> list[str]:
    count = max(n for n in range(len(texts) + 1) if _size_of(texts[:n]) <= room or not n)
    kept = list(texts[:count]) or [start_of(text, room) for text in texts[:1]]
    return kept + [f"and {len(texts) - len(kept)} more"] * (len(kept) < len(texts))
