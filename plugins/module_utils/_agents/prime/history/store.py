"""The node's chat turns: which it has, and storing one more."""

from __future__ import annotations

import hashlib
import itertools
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...._install.node_api import NodeError, OperatorClient, no_token
from ...._runtime.memory.channel import Channel
from ...._runtime.memory.turn_notes import NOTES, Origin, subject_of
from ...._runtime.memory.turns import TURNS
from ...._runtime.node.address import NodeAccess
from ...._runtime.node.assets import append
from ...._runtime.text import Json, well_formed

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


class Store:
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
