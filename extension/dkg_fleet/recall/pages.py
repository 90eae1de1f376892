"""What memory_get returns, in pages that every host passes on to its model whole."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..shared.errors import DkgError
from ..shared.text import Json
from ..store.entries import WORK

LONGEST_PAGE = 9000
"""Bytes. Codex cuts the middle out of a result of over 10,000, and others put a longer one into a file."""

_TEXTS = ("text", "user", "agent")
_ROOM_OF_A_PART = LONGEST_PAGE - 1000  # the rest is for what says whose part it is


def parts_of(item: Json) -> list[Json]:
    """Itself if it fits a page. Otherwise its texts and its steps, in their order."""
    if _size_of(item) <= LONGEST_PAGE:
        return [item]
    head, work = {key: one for key, one in item.items() if key not in (*_TEXTS, WORK)}, item.get(WORK, {})
    pieces: list[Json] = [{key: text} for key in _TEXTS for text in _pieces_of(item.get(key, ""))]
    pieces += ({WORK: {**work, "steps": steps}} for steps in _pieces_of(work.get("steps", [])))
    return [{**head, "part": f"{number} of {len(pieces)}", **piece} for number, piece in enumerate(pieces, 1)]


def page_of(parts: Sequence[Json], offset: int | None, is_named: Callable[[Json], bool]) -> tuple[Sequence[Json], Json]:
    """With the offsets that lead to the rest. Without an offset, from as early as leaves the named part on it."""
    if offset is not None and not 0 <= offset < len(parts):
        raise DkgError(f"offset must be from 0 to {len(parts) - 1}.")

    def start_before(end: int) -> int:
        return end - _fitting(parts[:end][::-1], LONGEST_PAGE)

    named = next((place for place, part in enumerate(parts) if is_named(part)), 0)
    start = start_before(named + 1) if offset is None else offset
    end = start + _fitting(parts[start:], LONGEST_PAGE)
    earlier = {"previous_offset": start_before(start)} if start else {}
    return parts[start:end], {**earlier, **({"next_offset": end} if end < len(parts) else {})}


def _pieces_of(whole: Sequence[Any]) -> Iterator[Sequence[Any]]:
    """Of a text or a list."""
    while whole:
        count = _fitting(whole, _ROOM_OF_A_PART)
        yield whole[:count]
        whole = whole[count:]


def _fitting(whole: Sequence[Any], room: int) -> int:
    """How many of its first elements do. One at least."""
    least, most = 1, min(len(whole), room)
    while least < most:
        middle = (least + most + 1) // 2
        least, most = (middle, most) if _size_of(whole[:middle]) <= room else (least, middle - 1)
    return least


def _size_of(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
