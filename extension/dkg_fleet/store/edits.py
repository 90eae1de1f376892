"""A wish to add, replace or remove a fact. It is checked and masked before the store sees it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..capture.masking import masked
from ..capture.secrets.patterns import MASK
from ..shared import rdf
from ..shared.errors import DkgError
from ..shared.text import Json, as_text
from .entries import short_id
from .index.terms import terms

ACTIONS = ("add", "replace", "remove")
TARGETS = ("memory", "user")
LETTER = r"[^\W_\u0e00-\U0010ffff]"
"""From Thai on, scripts have no spaces between words, or attach particles to them."""

_MOST_SHOWN, _LONGEST_SHOWN = 10, 500


class BadEditError(DkgError):
    """It can never be made as it stands."""


@dataclass(frozen=True)
class Edit:
    action: str
    content: str
    target: str | None = None
    old_text: str = ""
    is_exact: bool = False  # the old text is a fact's whole text, and never a part of another's
    everywhere: bool = False
    project: str = ""  # of the repository that it was made in
    made_at: int = 0  # in Unix milliseconds; 0 for just now
    was_masked: bool = False
    secrets: Sequence[str] = field(default=(), repr=False, compare=False)  # the known ones that it was masked with

    @classmethod
    def checked(cls, arguments: Json, secrets: Sequence[str]) -> Edit:
        """From the arguments of dkg_memory."""
        action, content, target, old_text = (
            as_text(arguments.get(key)).strip() for key in ("action", "content", "target", "old_text")
        )
        if action not in ACTIONS:
            raise BadEditError(f"action must be one of {', '.join(ACTIONS)}.")
        content = content or (old_text if action == "remove" else "")  # as Hermes' own tool names it
        if not content or (action == "replace" and not old_text):
            raise BadEditError(f"{'old_text' if content else 'content'} must not be blank.")
        try:
            rdf.literal(content)  # first, so that a text past the limit is refused quickly
            safe = masked(content, secrets)
            rdf.literal(safe)
        except DkgError as error:
            raise BadEditError(str(error)) from None
        only_in, is_exact = target if target in TARGETS else None, arguments.get("exact") is True
        was_masked = safe != content and action != "remove"
        old_text, everywhere = masked(old_text, secrets), arguments.get("everywhere") is True
        return cls(action, safe, only_in, old_text, is_exact, everywhere, was_masked=was_masked, secrets=secrets)

    @property
    def sought(self) -> str:
        return {"add": "", "replace": self.old_text, "remove": self.content}[self.action]

    def displaced_among(self, texts: list[str]) -> set[str]:
        """Those with the old text, case and spacing aside, or, if there is none, those that have it as whole words."""
        if not self.sought:
            return set()
        # A fact from before 1.1 may hold in clear what is masked in this edit.
        forms = {text: loosely(masked(text, self.secrets) if MASK in self.sought else text) for text in texts}
        sought = loosely(self.sought)
        same = {text for text, form in forms.items() if form == sought}
        return same if same or self.is_exact else {text for text, form in forms.items() if has_words(form, sought)}

    def require_one_among(self, displaced: Iterable[str]) -> None:
        """Facts that differ only in a secret count as one, since the edit no longer holds it."""
        matches = list({loosely(text): text for text in displaced}.values())
        is_whole = not matches or (len(matches) == 1 and loosely(matches[0]) == loosely(self.sought))
        if not (self.is_exact or is_whole) and (len(matches) > 1 or not terms(self.sought)):
            shown = [text[:_LONGEST_SHOWN] for text in matches[:_MOST_SHOWN]]
            raise BadEditError(
                f"{len(matches)} fact(s) contain that text, which does not name one, so nothing was changed. "
                f"Give the whole text of one, such as: {shown}"
            )


def loosely(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def id_by_text(text: str) -> str:
    """Of a fact that has no subject of its own."""
    return short_id(loosely(text))


def has_words(text: str, words: str) -> bool:
    """`tea` is not in `team`."""
    start, end = (bool(re.match(LETTER, edge)) for edge in (words[0], words[-1]))
    return bool(re.search(f"(?<!{LETTER})" * start + re.escape(words) + f"(?!{LETTER})" * end, text))
