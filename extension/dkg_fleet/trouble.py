"""The words by which output names trouble. It imports nothing, since the hook asks after each command."""

from __future__ import annotations

_WORDS = (
    *("error", "exception", "fatal", "fail", "panic", "denied", "refused", "invalid", "undefined", "unknown", "err!"),
    *("unexpected", "missing", "conflict", "rejected", "abort", "killed", "segmentation", "unable", "timed out"),
    *("not found", "no such", "cannot", "can't", "could not", "couldn't", "bad permissions"),
)


def names_trouble(text: str) -> bool:
    return any(map(text.lower().__contains__, _WORDS)) or text.startswith("E  ")
