"""The node's chat turns: which it has, and storing one more."""

from __future__ import annotations

import hashlib
import itertools
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...shared.address import NodeAccess
from ...shared.client import append
from ...shared.node_api import NodeError, OperatorClient, no_token
from ...shared.text import Json, well_formed
from ...store.erased import PROMPT_ID
from ...store.turn_notes import NOTES, Origin, subject_of
from ...sync.channel import Channel
from ..turns import TURNS
from .messages import Exchange
from .transcript import Transcript

_CHANNEL = Channel.of("prime")
_SESSION = f"urn:dkg:chat:session:{_CHANNEL.session_prefix}"
_PROMPTS = "?m <http://schema.org/isPartOf> ?session ; <http://schema.org/author> <urn:dkg:chat:actor:user>"
_TURN_ID, _TEXT = "<http://dkg.io/ontology/turnId>", "<http://schema.org/text>"
_BLANKS = r"[ \t\r\n]+"
_PAGE = 5000
_BUSY_SECONDS = 1


class Stored(NamedTuple):
    session: str
    turn_id: str
    prompt: str  # a `digest`, like the reply
    reply: str


def digest(text: str) -> str:
    """Without white space: a bridge trims a prompt, and joins the parts of a reply in its own way."""
    return hashlib.sha256(re.sub(_BLANKS, "", well_formed(text)).encode()).hexdigest()


class NodeTurns:
    def __init__(self, node: NodeAccess) -> None:
        self._node = OperatorClient(node)

    def counts(self) -> dict[str, int]:
        """The number of turns in each of Prime Agent's sessions."""
        where = f'{_PROMPTS} FILTER(STRSTARTS(STR(?session), "{_SESSION}"))'
        rows = self._select(f"SELECT ?session (COUNT(?m) AS ?n) WHERE {{ {where} }} GROUP BY ?session", "?session")
        return {row["session"].removeprefix(_SESSION): int(row["n"]) for row in rows if row["n"].isdecimal()}

    def in_sessions(self, sessions: Iterable[str]) -> list[Stored]:
        return self._find("session", [f"<{_SESSION}{session}>" for session in sessions])

    def with_ids(self, turn_ids: Iterable[str]) -> list[Stored]:
        return self._find("turn", [f'"{turn_id}"' for turn_id in turn_ids])

    def persist(self, body: Json) -> bool:
        """Whether the turn was new. Sending one twice is harmless, so a busy node gets a second chance."""
        try:
            return _CHANNEL.persist(self._node, body)
        except NodeError:
            time.sleep(_BUSY_SECONDS)
            _CHANNEL.persist(self._node, body)
            return True  # if the node has it, that may be from the first try

    def note_origin(self, session: str, turn_ids: Iterable[str], origin: Origin) -> None:
        """Before the turns, so that none is recalled without it."""
        quads = (quad for one in turn_ids for quad in origin.quads(subject_of(_CHANNEL.session_prefix + session, one)))
        while page := list(itertools.islice(quads, _PAGE)):
            append(self._node, NOTES, page)

    def require_answer(self) -> None:
        if not (self._node.access.guessed or self._node.access.usable_tokens):
            raise no_token(self._node.access)
        self._node.call("GET", "/api/agent/identity")

    def _find(self, variable: str, terms: list[str]) -> list[Stored]:
        if not terms:
            return []
        where = (
            f"VALUES ?{variable} {{ {' '.join(terms)} }} {_PROMPTS} ; {_TURN_ID} ?turn ; {_TEXT} ?asked . "
            f"?a <http://dkg.io/ontology/replyTo> ?m ; {_TEXT} ?answered"
        )
        digests = " ".join(
            f'(SHA256(REPLACE(STR(?{text}), "{_BLANKS}", "")) AS ?{name})'
            for text, name in (("asked", "prompt"), ("answered", "reply"))
        )
        rows = self._select(f"SELECT ?session ?turn {digests} WHERE {{ {where} }}", "?m")
        return [Stored(row["session"].removeprefix(_SESSION), row["turn"], row["prompt"], row["reply"]) for row in rows]

    def _select(self, sparql: str, order: str) -> Iterator[dict[str, str]]:
        for offset in itertools.count(0, _PAGE):
            rows = self._node.select(f"{sparql} ORDER BY {order} LIMIT {_PAGE} OFFSET {offset}", *TURNS)
            yield from (defaultdict(str, row) for row in rows)
            if len(rows) < _PAGE:
                return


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
