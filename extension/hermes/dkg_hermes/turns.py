"""A completed turn, as the body of the node's persist-turn call."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable

from .profile import Profile

_LONGEST_TEXT = 8000  # characters; at six bytes each they still fit the node's limit for one literal


def turn(profile: Profile, session_id: str, number: int, texts: tuple[str, str], tokens: list[str]) -> dict[str, str]:
    """The same turn always gets the same id, and the node stores an id once."""
    home = hashlib.sha256(bytes(profile.home)).hexdigest()[:12]
    session = f"hermes:dkg:profile-{profile.name}:home-{home}:{re.sub('[^A-Za-z0-9._:-]+', '-', session_id)[:256]}"
    digest = hashlib.sha256(json.dumps([session_id, number, *texts]).encode()).hexdigest()[:16]
    return body(session, f"{session}:{number}:{digest}", texts, tokens)


def body(session_id: str, turn_id: str, texts: tuple[str, str], tokens: list[str]) -> dict[str, str]:
    user, assistant = (_shortened(_masked(text, tokens)) for text in texts)
    return {"sessionId": session_id, "turnId": turn_id, "userMessage": user, "assistantReply": assistant}


def _masked(text: str, tokens: Iterable[str]) -> str:
    from agent.redact import redact_sensitive_text

    for token in tokens:
        text = text.replace(token, "[masked]")
    return str(redact_sensitive_text(text, force=True))


def _shortened(text: str) -> str:
    half = _LONGEST_TEXT // 2
    kept = f"{text[:half]}\n[...]\n{text[-half:]}" if len(text) > _LONGEST_TEXT else text
    return kept.encode(errors="replace").decode()  # the node cannot store half of a surrogate pair
