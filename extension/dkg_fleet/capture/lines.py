"""The rows of a file of JSON Lines, from either end and in bounded memory."""

from __future__ import annotations

import json
import os
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO

from ..shared.disk import MIB
from ..shared.text import Json

LONGEST_LINE = 8 * MIB

_BLOCK = 64 * 1024
_CHECKED_BYTES = 4096
_IMAGE = re.compile(rb"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000,}")
_VERSION = re.compile(rb'"(?:cli_)?version": ?"?(\d[\w.+-]{0,40})')
_decode = json.JSONDecoder().decode


def open_transcript(path: str) -> BinaryIO:
    """Opening a named pipe would wait for ever."""
    return open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))


def row_in(line: bytes) -> Json | None:
    try:
        row = _decode(line.removeprefix(BOM_UTF8).decode(errors="replace")) if len(line) <= LONGEST_LINE else None
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def version_in(stream: BinaryIO) -> str:
    """The last that it names, found in a way that outlasts a change of its format."""
    starts = (0, max(0, os.fstat(stream.fileno()).st_size - MIB))
    ends = b"".join(os.pread(stream.fileno(), MIB, start) for start in starts)
    return "".join(one.decode() for one in _VERSION.findall(ends)[-1:])


def checksum_before(offset: int, stream: BinaryIO) -> int:
    start = max(0, offset - _CHECKED_BYTES)
    return zlib.crc32(os.pread(stream.fileno(), offset - start, start))


def forwards(stream: BinaryIO, start: int) -> Iterator[tuple[int, bytes]]:
    """Each whole line, with the offset of its end. One that is too long loses its base64, which is of images."""
    stream.seek(start)
    while line := stream.readline(LONGEST_LINE):
        start, piece = start + len(line), line
        while not piece.endswith(b"\n"):
            if not (piece := stream.readline(MIB)):
                return  # it is still being written
            start += len(piece)
            line = _IMAGE.sub(b"", line + piece) if len(line) <= LONGEST_LINE else line
        yield start, line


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
