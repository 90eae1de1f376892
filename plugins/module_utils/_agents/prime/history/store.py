"""The node's chat turns: which it has, and storing one more."""

from __future__ import annotations

import hashlib
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from ...._install import node_api
from ...._install.node_access import NodeAccess, Token
from ...._install.node_api import NodeError, TokenRefusedError
from ...._runtime.text import well_formed
from ...._runtime.transcripts.messages import as_object, as_text

_SESSION = "urn:dkg:chat:session:prime-agent:dkg-ui:"
_PROMPTS = "?m <http://schema.org/isPartOf> ?session ; <http://schema.org/author> <urn:dkg:chat:actor:user>"
_TURN_ID, _TEXT = "<http://dkg.io/ontology/turnId>", "<http://schema.org/text>"
_BLANKS = r"[ \t\r\n]+"
_TIMEOUT_SECONDS = 30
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
        self._node = node

    def counts(self) -> dict[str, int]:
        """The number of turns in each of Prime Agent's sessions."""
        where = f'{_PROMPTS} FILTER(STRSTARTS(STR(?session), "{_SESSION}"))'
        rows = self._select(f"SELECT ?session (COUNT(?m) AS ?n) WHERE {{ {where} }} GROUP BY ?session", "?session")
        return {row["session"].removeprefix(_SESSION): int(row["n"]) for row in rows if row["n"].isdecimal()}

    def in_sessions(self, sessions: Iterable[str]) -> list[Stored]:
        return self._find("session", [f"<{_SESSION}{session}>" for session in sessions])

    def with_ids(self, turn_ids: Iterable[str]) -> list[Stored]:
        return self._find("turn", [f'"{turn_id}"' for turn_id in turn_ids])

    def persist(self, body: Mapping[str, Any]) -> bool:
        """Whether the turn was new. Sending one twice is harmless, so a busy node gets a second chance."""
        route = "/api/prime-agent-channel/persist-turn"
        try:
            answer = self._call("POST", route, body)
        except NodeError:
            time.sleep(_BUSY_SECONDS)
            answer = {**self._call("POST", route, body), "duplicate": False}  # it may be the first try that it has
        if answer.get("ok") is not True:
            raise node_api.not_a_node(self._node)
        return not answer.get("duplicate")

    def require_answer(self) -> None:
        self._call("GET", "/api/agent/identity")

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
        # Working memory is found only under the identity's exact spelling; any other gives no rows and no error.
        scope = {"contextGraphId": "agent-context", "assertionName": "chat-turns", "agentAddress": self._identity[1]}
        offset = 0
        while True:
            page = f"{sparql} ORDER BY {order} LIMIT {_PAGE} OFFSET {offset}"
            answer = self._call("POST", "/api/query", {"sparql": page, "view": "working-memory", **scope})
            rows = as_object(answer.get("result")).get("bindings")
            if not isinstance(rows, list):
                raise node_api.not_a_node(self._node)
            yield from (defaultdict(str, {name: _plain(term) for name, term in as_object(row).items()}) for row in rows)
            if len(rows) < _PAGE:
                return
            offset += _PAGE

    def _call(self, method: str, route: str, body: Any = None) -> dict[str, Any]:
        return node_api.call(self._node, self._identity[0], method, route, timeout=_TIMEOUT_SECONDS, body=body)

    @cached_property
    def _identity(self) -> tuple[Token, object]:
        """The token that the node takes, since it may have been rotated, and the address that it then acts as."""
        node_api.require_address(self._node)
        refusal = node_api.no_token(self._node)
        for token in self._node.usable_tokens:
            try:
                identity = node_api.call(self._node, token, "GET", "/api/agent/identity", timeout=_TIMEOUT_SECONDS)
            except TokenRefusedError as error:
                refusal = error
            else:
                return token, identity.get("agentAddress")
        raise refusal


def _plain(term: object) -> str:
    """Ids, digests and numbers need no escapes, so there are none to undo."""
    text = as_text(term)
    return text.split('"')[1] if text.startswith('"') else text
