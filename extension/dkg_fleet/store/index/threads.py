"""Which entries a scope admits, as far as their numbers tell."""

from __future__ import annotations

from collections.abc import Collection

from ..entries import Scope
from ..tables import POSITION_BITS, Tables


class Threads:
    def __init__(self, tables: Tables, scope: Scope) -> None:
        self._tables, self._scope = tables, scope
        self._is_foreign: dict[int, bool | None] = {}  # by thread, and None for one that is out of scope

    def in_scope(self, numbers: Collection[int]) -> list[int]:
        scope, known = self._scope, self._is_foreign
        if scope.only.since:
            numbers = self._tables.dated_since(scope.only.since, numbers)
        for thread in self._tables.threads({number >> POSITION_BITS for number in numbers} - known.keys()):
            allowed = thread.place in scope.places and scope.allows(thread.origin)
            allowed = allowed and scope.only.has_origin(thread.origin)
            left_out = bool(thread.session) and thread.session == scope.without_session and not scope.compacted_at
            known[thread.number] = scope.is_foreign(thread.origin) if allowed and not left_out else None
        return [number for number in numbers if known.get(number >> POSITION_BITS) is not None]

    def is_foreign(self, number: int) -> bool:
        """Of one that was found to be in scope."""
        return bool(self._is_foreign[number >> POSITION_BITS])
