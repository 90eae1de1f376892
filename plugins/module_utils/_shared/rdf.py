"""RDF terms as the node writes them. Text becomes a term only here, so it is never taken for syntax."""

from __future__ import annotations

import json
import re
from typing import Any

from .errors import DkgError

LITERAL_LIMIT = 60_000
PARTS = ("subject", "predicate", "object")

Quad = tuple[str, str, str]  # each term as the node writes it

_IRI_BODY = r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]+'
IRI = re.compile(f"{_IRI_BODY}|<{_IRI_BODY}>")
_LINK = re.compile("<?(https?://|urn:|did:)|<")
_BLANK_NODE = re.compile("_:[A-Za-z0-9_-]+")
_LITERAL = re.compile(
    r'"(?:[^"\\\n\r]|\\[tbnrf"\\]|\\u[0-9A-Fa-f]{4})*"' rf"(?:@[A-Za-z]+(?:-[A-Za-z0-9]+)*|\^\^<{_IRI_BODY}>)?"
)


def literal(text: str) -> str:
    return _within_limit(quoted(text))


def quoted(text: str) -> str:
    """Of any length. Every escape that JSON writes is also one of N-Triples."""
    return json.dumps(text, ensure_ascii=False)


def escaped(term: str) -> str:
    """The node gives control characters raw, but wants them escaped."""
    return re.sub("[\0-\x1f]", lambda found: f"\\u{ord(found[0]):04X}", term)


def size_of(term: str) -> int:
    """The node counts as Java does: six bytes, not four, for a character outside the basic plane."""
    return len(term.encode()) + 2 * len(re.findall("[\U00010000-\U0010ffff]", term))


def text_of(term: str) -> str:
    """The text of a literal; an IRI as it is."""
    return str(json.loads(term[: term.rindex('"') + 1], strict=False)) if term.startswith('"') else term


def require_whole_characters(text: str) -> None:
    if re.search("[\ud800-\udfff]", text):
        raise DkgError("The text holds half of a surrogate pair, which the node cannot store.")


def quads(given: list[Any]) -> list[dict[str, str]]:
    """A caller's quads in the node's form. An object that is not a whole, valid term is text."""
    if not given:
        raise DkgError("The list of quads is empty.")
    for quad in given:
        if not isinstance(quad, dict) or not all(isinstance(quad.get(part), str) for part in PARTS):
            raise DkgError(f"A quad must have the strings subject, predicate and object, unlike {quad!r:.200}.")
    return [
        {"subject": _resource(quad["subject"]), "predicate": _iri(quad["predicate"]), "object": value(quad["object"])}
        for quad in given
    ]


def _iri(term: str) -> str:
    require_whole_characters(term)
    if not IRI.fullmatch(term):
        raise DkgError(f"{term!r:.200} is not an absolute IRI, such as urn:example:thing or http://schema.org/name.")
    return term.strip("<>")


def _resource(term: str) -> str:
    return term if _BLANK_NODE.fullmatch(term) else _iri(term)


def value(term: str) -> str:
    if _BLANK_NODE.fullmatch(term) or (_LINK.match(term) and IRI.fullmatch(term)):
        return _resource(term)
    return _within_limit(term) if _LITERAL.fullmatch(term) else literal(term)


def _within_limit(term: str) -> str:
    require_whole_characters(term)
    if (size := size_of(term)) > LITERAL_LIMIT:
        raise DkgError(f"A text of {size} bytes is over the node's limit of {LITERAL_LIMIT}. Split it.")
    return term
