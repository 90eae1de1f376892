"""The text of a transcript, for a caller who has asked for it."""

from __future__ import annotations

from itertools import islice
from typing import Any

from ..disk import MIB
from ..errors import DkgError
from ..memory.masking import masked
from ..text import well_formed
from .messages import Change, Message, text_of
from .search import Query

MOST_TEXT = 16 * MIB
_SNIPPETS = 3


class Quotation:
    """Listens to one transcript after another, within one limit for all."""

    def __init__(self, secrets: list[str]) -> None:
        self._secrets = secrets
        self._room = MOST_TEXT
        self._messages: list[dict[str, str]] = []
        self._changes: list[dict[str, str]] = []

    def said(self, message: Message) -> bool:
        if text := text_of(message):
            self._messages.append({"role": message["role"], "text": self._admit(text)})
        return bool(text)

    def changed(self, changes: list[Change]) -> None:
        for change in reversed(changes):
            self._changes.append({name: self._admit(text) for name, text in change._asdict().items()})

    def take(self, query: Query | None) -> dict[str, Any]:
        messages, changes = self._messages[::-1], self._changes[::-1]
        self._messages, self._changes = [], []
        if query is None:
            return {"messages": messages, "changes": changes}
        texts = [*(one["text"] for one in messages), *(f"{one['path']}: {one['new']}" for one in changes)]
        snippets = list(islice(filter(None, map(query.snippet, texts)), _SNIPPETS))
        return {"messages": messages, "changes": changes, "snippets": snippets}

    def _admit(self, text: str) -> str:
        self._room -= len(text)
        if self._room < 0:
            raise DkgError(
                f"The text of these transcripts is over the limit of {MOST_TEXT // MIB} MiB for include_text. "
                "Ask for fewer with limit, since, cwd or search."
            )
        return masked(well_formed(text), self._secrets)
