"""Masks what one tool call is about to store, in each of the forms that it can take."""

from __future__ import annotations

import codecs
import re
from functools import cached_property

from ..capture.known_secrets import known_secrets
from ..capture.masking import holds_credential, masked
from ..settings import Settings
from ..shared import rdf
from ..shared.errors import DkgError


class Masker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.has_masked = False

    def text(self, text: str, label: str = "") -> str:
        """A label can announce a secret, or show that a long number is a hash."""
        safe = masked(label + text, self._secrets)
        safe = safe[len(label) :] if safe.startswith(label) else masked(text, self._secrets)
        self.has_masked |= safe != text
        return safe

    def quad(self, quad: dict[str, str]) -> dict[str, str]:
        """Only a value is masked. A masked identifier would merge different things into one, so that is refused."""
        has_value = quad["object"].startswith(('"', "http://", "https://"))
        for part in ("subject", "predicate") if has_value else rdf.PARTS:
            if holds_credential(quad[part], self._secrets):
                raise DkgError(f"Nothing was written: the {part} of a quad holds a secret. Use another identifier.")
        if not has_value:
            return quad
        value, name = rdf.text_of(quad["object"]), re.split("[/#:]", quad["predicate"])[-1]
        safe = self.text(value, f"{name}: ")
        return quad if safe == value else {**quad, "object": rdf.literal(safe)}

    def file(self, content: bytes, media_type: str) -> bytes:
        """A binary format, such as PDF, cannot be masked without breaking it."""
        if b"\0" not in content and not content.startswith(b"%PDF"):
            return self.text(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        if media_type.startswith("text/") or content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise DkgError("The file holds zero bytes, as UTF-16 does, so it cannot be masked. Save it as UTF-8.")
        return content

    @cached_property
    def _secrets(self) -> list[str]:
        return known_secrets(self._settings)
