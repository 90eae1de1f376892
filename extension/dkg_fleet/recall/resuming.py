"""Prompts such as "continue where I left off", which have no word to search for."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..store.index.terms import telling, terms

_GO_ON = r"(?:continue|resume|carry on|pick(?: it)? up|keep going|go on)"
_EARLIER = r"(?:(?:the|our|my) )?(?:yesterday|last time|(?:last|previous|earlier) (?:session|task|work))"
_WHO = r"(?:i|we|claude|codex|gemini|copilot|opencode|hermes|prime)"
_OF_EARLIER_WORK = (
    rf"\bwhere (?:was i|were we|did we get to|(?:\w+ ){{1,3}}le(?:ft|ave) off|(?:did )?(?:i|we|you) stop)"
    rf"|\bwhat (?:was i|were we|{_WHO} (?:was|were)) (?:last )?(?:doing|working on)(?! wrong)"
    rf"|\b(?:{_GO_ON}(?: from| with)?|what did (?:i|we) do) {_EARLIER}|\bcatch me up\b"
    rf"|\bwhat did (?:i|we) do last\W*$|\bfinish what {_WHO} (?:started|began)"
)
_BARE = (
    r"\W*(?:(?:please|ok|okay|yes|now|so|let's|lets|hi|just)\W+)*"
    rf"(?:{_GO_ON}(?: the work| work(?:ing)?|\W+please)?|where are we|what(?:'s| is) (?:left|next)(?: to do)?)\W*$"
    "|\\W*(?:(?:mach )?weiter|contin\u00faa|continuez?|\u043f\u0440\u043e\u0434\u043e\u043b\u0436\u0430\u0439"
    "|\u7ee7\u7eed|\u7d9a\u3051\u3066|\uacc4\uc18d)\\W*$"
)
_SIGNS = ("where", "what w", "what did", "'s left", "'s next", "is left", "is next", "doing", "catch me", "weiter")
_SIGNS_OF_GOING_ON = ("contin", "resume", "carry on", "pick", "keep going", "go on", "finish what")


class Resuming(NamedTuple):
    is_bare: bool
    """Such as "continue", which in the middle of a session is about its own work."""
    has_subject: bool


def resuming(prompt: str) -> Resuming | None:
    """Few prompts need the patterns compiled."""
    opening = prompt[:200].lower().replace("\u2019", "'")
    if not (any(map(opening.__contains__, _SIGNS + _SIGNS_OF_GOING_ON)) or not (opening[20:] or opening.isascii())):
        return None
    if found := re.search(_OF_EARLIER_WORK, opening):
        return Resuming(is_bare=False, has_subject=len(telling(terms(opening[found.end() :]))) > 1)
    return Resuming(is_bare=True, has_subject=False) if re.match(_BARE, opening) else None
