"""What a member says to a team: a fact, its withdrawal, or that the team has moved. Each is one triple.

Nodes merge what they get, and a member who was away brings old triples back. So nothing is ever replaced: a subject
names its author and the digest of its text, and no other author or text counts under it.
"""

from __future__ import annotations

import hashlib
import re
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

from ...shared import clock, rdf
from ...store.entries import short_id
from ...store.places import NAMESPACE

FACT, WITHDRAWN, MOVED = f"{NAMESPACE}teamFact", f"{NAMESPACE}withdrawn", f"{NAMESPACE}teamMoved"
FACTS, WITHDRAWALS = f"{NAMESPACE}team-fact:", f"{NAMESPACE}team-withdrawal:"
LONGEST_TEXT = 2000
LONGEST_READ = LONGEST_TEXT + 200
"""A fact that a curator of release 1.1.0 has adopted also names its first author."""

_LONGEST_NAME = 40
_KEY = rf"[A-Za-z0-9]{{1,128}}:[\w.-]{{0,{_LONGEST_NAME}}}:\d{{13}}-[0-9a-f]{{16}}"  # peer id, name, time, digest
_SUBJECT = re.compile(f"(?:{FACTS}|{WITHDRAWALS})(?P<key>{_KEY})(?:-[0-9a-f]{{16}})?", re.ASCII)


class Author(NamedTuple):
    peer_id: str
    name: str
    """The node's own choice, for which nobody vouches."""


class Statement(NamedTuple):
    key: str
    """What the subjects of a fact and of its withdrawal have in common."""
    text: str
    predicate: str = FACT

    @classmethod
    def fact(cls, author: Author, text: str, ms: int = 0) -> Statement:
        name = re.sub(r"[^\w.-]+", "-", author.name, flags=re.ASCII)[:_LONGEST_NAME]
        return cls(f"{author.peer_id}:{name}:{ms or time.time_ns() // 1_000_000:013}-{_digest(text)}", text)

    @classmethod
    def parsed(cls, subject: str, predicate: str, text: str) -> Statement | None:
        """None for whatever we would not have written."""
        if not (found := _SUBJECT.fullmatch(subject)):
            return None
        statement = cls(found["key"], text, predicate)
        return statement if statement.subject == subject and subject.endswith(_digest(text)) else None

    @staticmethod
    def is_subject(iri: str) -> bool:
        return bool(_SUBJECT.fullmatch(iri))

    @classmethod
    def stored_under(cls, subject: str, text: str) -> Statement:
        """A fact that has been parsed before."""
        return cls(subject.removeprefix(FACTS), text)

    @property
    def is_withdrawal(self) -> bool:
        return self.predicate == WITHDRAWN

    @property
    def subject(self) -> str:
        return f"{WITHDRAWALS}{self.key}-{_digest(self.text)}" if self.is_withdrawal else FACTS + self.key

    @property
    def id(self) -> str:
        """Of the fact."""
        return short_id(FACTS + self.key)

    @property
    def author(self) -> Author:
        return Author(*self.key.split(":")[:2])

    @property
    def ms(self) -> int:
        """When the fact was first shared, by its author's clock."""
        return int(self.key.split(":")[2].partition("-")[0])

    @property
    def quad(self) -> dict[str, str]:
        return {"subject": self.subject, "predicate": self.predicate, "object": rdf.literal(self.text)}

    def withdrawal(self) -> Statement:
        """It does not repeat the fact. It is unforeseeable, since a subject belongs to whoever shares it first."""
        return Statement(self.key, f"{clock.iso_stamp(clock.now())} {secrets.token_hex(8)}", WITHDRAWN)


def in_force(statements: Sequence[Statement]) -> list[Statement]:
    withdrawn = {each.key for each in statements if each.is_withdrawal}
    return [each for each in statements if each.predicate == FACT and each.key not in withdrawn]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
