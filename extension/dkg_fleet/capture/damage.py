"""What had to be left out of past sessions, gathered into one warning. It names files, and never quotes them."""

from __future__ import annotations

from collections import Counter

_PATHS_SHOWN = 3


class Damage:
    def __init__(self, agent: str = "Prime Agent") -> None:
        self._agent = agent
        self._counts: Counter[str] = Counter()
        self._paths: dict[str, dict[str, None]] = {}

    def note(self, kind: str, path: str) -> None:
        self._counts[kind] += 1
        self._paths.setdefault(kind, {})[path] = None

    def warnings(self) -> list[str]:
        if not self._counts:
            return []
        kinds = "; ".join(map(self._describe, self._counts))
        return [f"Parts of {self._agent}'s history were skipped, and the rest was read: {kinds}."]

    def _describe(self, kind: str) -> str:
        paths = list(self._paths[kind])
        more = f" and {len(paths) - _PATHS_SHOWN} more" if len(paths) > _PATHS_SHOWN else ""
        return f"{self._counts[kind]} x {kind} ({', '.join(paths[:_PATHS_SHOWN])}{more})"
