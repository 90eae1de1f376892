"""Which of a transcript's turns the store has."""

from __future__ import annotations

import hashlib
import math
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...shared.text import well_formed
from ...store.entries import ENDED, TURN, Entry
from ...store.places import TURNS_PLACE
from ...store.scope import PRIME_SESSION
from ...store.tables import Tables
from ...store.tombstones import PROMPT_ID
from .exchanges import Exchange
from .transcript import Transcript

_BLANKS = r"[ \t\r\n]+"


class Stored(NamedTuple):
    session: str
    turn_id: str
    prompt: str  # a `digest`, like the reply
    reply: str
    date: str
    ended_at: float  # infinite unless a reader stored it

    @classmethod
    def of(cls, turn: Entry) -> Stored:
        session, ended_at = turn.session.removeprefix(PRIME_SESSION), turn.details.get(ENDED, math.inf)
        return cls(session, turn.turn_id, digest(turn.text), digest(turn.reply), turn.date, ended_at)


def digest(text: str) -> str:
    """Without white space: a bridge trims a prompt, and joins the parts of a reply in its own way."""
    return hashlib.sha256(re.sub(_BLANKS, "", well_formed(text)).encode()).hexdigest()


def turn_counts(tables: Tables) -> dict[str, int]:
    """The number of turns in each of Prime Agent's sessions."""
    query = "SELECT session, count(*) FROM entries WHERE kind = ? AND session LIKE ? GROUP BY session"
    return {name.removeprefix(PRIME_SESSION): size for name, size in tables.execute(query, (TURN, f"{PRIME_SESSION}%"))}


def stored_in(sessions: Iterable[str], tables: Tables) -> list[Stored]:
    return [Stored.of(turn) for one in sessions for turn in tables.in_session(TURNS_PLACE, PRIME_SESSION + one)]


def stored_with(turn_ids: Iterable[str], tables: Tables) -> list[Stored]:
    turns = (turn for one in turn_ids for turn in tables.where("kind = 'turn' AND turn_id = ?", one))
    return [Stored.of(turn) for turn in turns if turn.session.startswith(PRIME_SESSION)]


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

    @property
    def has_only_prompt_ids(self) -> bool:
        return not self._unclaimed

    def match(self, transcript: Transcript, turns: list[Exchange]) -> dict[str, Stored]:
        """The stored turns by prompt id, the surest matches first."""
        header = transcript.header
        ids = (
            (turn.prompt_id, key) for turn in turns for key in (turn.correlation_id, *turn.later_ids, turn.prompt_id)
        )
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
