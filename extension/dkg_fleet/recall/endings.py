"""How a session was left: its last request, how that ended, what is still open, and its files."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from ..store.entries import Entry
from .lines import about, as_line, length_of
from .open_points import is_heading, open_in
from .requests import Request, own_terms
from .sentences import Condenser, Talk, start_of

_MOST_FOLLOW_UPS = 3
_LONGEST_SNIPPET = 120  # characters


class Ending:
    def __init__(self, turns: Sequence[Entry]) -> None:
        """The session's last ones, oldest first."""
        self.turns, self._requests = turns, list(map(Request, turns))
        places = range(len(turns))[::-1]
        self._last = next((place for place in places if not self._requests[place].closes), len(turns) - 1)
        self.turn = turns[self._last]
        """It stands for the session. What follows it only commits the work, or gives thanks."""
        self.branch: str = turns[-1].details.get("work", {}).get("branch", "")
        changed = dict.fromkeys(path for one in reversed(self._requests) for path in one.changed)
        self._files = sorted(changed, key=os.path.isabs)  # the project's own first

    @property
    def is_small_talk(self) -> bool:
        return self._requests[self._last].closes and not self.turn.steps

    @property
    def has_work(self) -> bool:
        """Unlike a question or two."""
        return bool(self._files or self._points or self._last > 1)

    def line_within(self, room: int) -> str:
        """Empty if there is too little."""
        recent = self._requests[max(0, self._last - _MOST_FOLLOW_UPS) : self._last + 1]
        first = max((place for place, one in enumerate(recent) if one.stands_alone), default=0)
        commits = (one for one in self._requests[self._last + 1 :] if one.is_for_git)
        request = recent[first].within(room // 5)
        talk = Talk([one.turn._replace(text="") for one in (*recent[first:], *commits)], own_terms(request))
        points = [*([one] for one in self._mishaps()), *self._points]
        whole = [" ".join(point) for point in points]
        item = {
            **about(self.turn._replace(date=self.turns[-1].date)),
            "by": self.turn.origin.agent,
            "branch": self.branch[:60],
            "last_request": request,
            "ended": " ",
            "open": _fitting(whole if _size_of(whole) <= room * 2 // 5 else [one[0] for one in points], room * 2 // 5),
            "files": _fitting(self._files, room // 5),
        }
        elsewhere = {sentence for turn in talk.turns for point in open_in(turn.reply) for sentence in point}
        for_ending = room - len(as_line(item))

        def is_needless(sentence: str) -> bool:
            """Beside files, a table mostly lists them."""
            is_a_listing = sentence[0] == sentence[-1] == "`" and len(sentence) > _LONGEST_SNIPPET
            is_of_files = sentence[0] == "|" and bool(self._files)
            return sentence in elsewhere or is_heading(sentence) or is_a_listing or is_of_files

        condenser = Condenser([talk], is_needless)
        while True:
            (said,) = condenser.within(for_ending)
            line = as_line({**item, "ended": " ".join(turn["agent"] for turn in said)})
            if length_of(line) <= room or not said:
                return line if length_of(line) <= room else ""
            for_ending -= length_of(line) - room + 20

    @cached_property
    def _points(self) -> list[list[str]]:
        """The last that were named, unless a turn since then may have done them."""
        shows_its_work = any(turn.steps for turn in self.turns)
        since: list[Request] = []
        for one in reversed(self._requests):
            if points := open_in(one.turn.reply):
                return [point for point in points if not any(later.has_done(" ".join(point)) for later in since)]
            has_done_something = not shows_its_work or one.changed or one.commands
            if has_done_something and not one.turn.details.get("failure"):
                if not one.is_routine:
                    break
                since.append(one)
        return []

    def _mishaps(self) -> Iterator[str]:
        if failure := self.turns[-1].details.get("failure"):
            yield "The last request was interrupted." if failure == "aborted" else "The last request ended in an error."
        for step in [step for one in self._requests[self._last :] for step in one.commands][-1:]:
            if "error" in step:
                yield f"The last command failed: {step['command'][:80]}: {step['error'].splitlines()[0][:120]}"


def _size_of(texts: Sequence[str]) -> int:
    return sum(len(text) + 3 for text in texts)


def _fitting(texts: Sequence[str], room: int) -> list[str]:
    count = max(n for n in range(len(texts) + 1) if _size_of(texts[:n]) <= room or not n)
    kept = list(texts[:count]) or [start_of(text, room) for text in texts[:1]]
    return kept + [f"and {len(texts) - len(kept)} more"] * (len(kept) < len(texts))
