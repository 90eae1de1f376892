"""The lines of a file from its end to its start, in bounded memory."""

from __future__ import annotations

import os
from collections.abc import Iterator
from io import BytesIO

from ..disk import MIB

LONGEST_LINE = 8 * MIB
_BLOCK = 64 * 1024


def backwards(descriptor: int, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    """Each line with its offset. One that is too long is cut off just past the limit."""
    while end > start:
        begin = max(start, end - _BLOCK)
        lines = BytesIO(os.pread(descriptor, end - begin, begin)).readlines()
        whole = lines if begin == start else lines[1:]
        for line in reversed(whole):
            end -= len(line)
            yield end, line
        if not whole:
            begin = _start_of_line(descriptor, start, begin)
            yield begin, os.pread(descriptor, min(end - begin, LONGEST_LINE + 1), begin)
            end = begin


def _start_of_line(descriptor: int, start: int, position: int) -> int:
    while position > start:
        begin = max(start, position - _BLOCK)
        newline = os.pread(descriptor, position - begin, begin).rfind(b"\n")
        if newline >= 0:
            return begin + newline + 1
        position = begin
    return start
