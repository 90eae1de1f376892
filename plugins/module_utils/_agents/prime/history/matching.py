"""Which of a family's turns the node has already, whoever stored them."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ...._runtime.memory.erased import PROMPT_ID
from ...._runtime.transcripts.transcript import Transcript
from ...._runtime.transcripts.turns import Exchange
from .store import Stored, digest


class StoredTurns:
    """A prompt id names one turn anywhere. A correlation id or a text may recur, so each stands for one turn only."""

    def __init__(self) -> None:
        self._by_prompt_id: dict[str, Stored] = {}
        self._unclaimed: list[Stored] = []
        self._taken: set[tuple[str, str]] = set()

    def add(self, stored: Iterable[Stored]) -> None:
        for one in stored:
            if (one.session, one.turn_id) not in self._taken:
                self._taken.add((one.session, one.turn_id))
                if PROMPT_ID.fullmatch(one.turn_id):
                    self._by_prompt_id[one.turn_id] = one
                else:
                    self._unclaimed.append(one)

    def match(self, transcript: Transcript, turns: list[Exchange]) -> dict[str, Stored]:
        """The stored turns by prompt id, the surest matches first."""
        header = transcript.header
        ids = ((turn.prompt_id, key) for turn in turns for key in (turn.correlation_id, turn.prompt_id))
        found = {prompt_id: self._by_prompt_id[key] for prompt_id, key in ids if key in self._by_prompt_id}

        def claim(
            candidates: list[Exchange], of_turn: Callable[[Exchange], object], of_stored: Callable[[Stored], object]
        ) -> None:
            waiting: dict[object, list[Stored]] = {}
            for one in self._unclaimed:
                waiting.setdefault(of_stored(one), []).append(one)
            for turn in candidates:
                if waiting and turn.prompt_id not in found:
                    is_inherited = header.forked_from is not None and turn.asked_at <= header.start
                    alike = waiting.get(of_turn(turn), [])
                    if match := next((one for one in alike if is_inherited or one.session == header.id), None):
                        alike.remove(match)
                        found[turn.prompt_id] = match
            claimed = set(found.values())
            self._unclaimed = [one for one in self._unclaimed if one not in claimed]

        claim(turns, lambda turn: turn.correlation_id, lambda one: one.turn_id)
        # The node stores what is typed in its UI. Without our hooks, the transcript has no note of the id.
        unmarked = [turn for turn in turns if not turn.correlation_id]
        claim(
            unmarked,
            lambda turn: tuple(map(digest, turn.texts(transcript.entry_at))),
            lambda one: (one.prompt, one.reply),
        )
        claim(unmarked, lambda turn: digest(turn.texts(transcript.entry_at)[0]), lambda one: one.prompt)
        return found

    def id_for(self, session: str, turn: Exchange) -> str:
        """The id that the hooks would use, unless a caller of the bridge has given it to two prompts."""
        if not turn.correlation_id or (session, turn.correlation_id) in self._taken:
            return turn.prompt_id
        self._taken.add((session, turn.correlation_id))
        return turn.correlation_id
