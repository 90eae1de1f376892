"""Glob matching as Node's minimatch does it: braces, `**`, and wildcards that pass over dot folders."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_ALTERNATIVES = 256
_LONGEST_PATTERN = 1024


def matches(path: str, pattern: str) -> bool:
    if len(pattern) > _LONGEST_PATTERN:
        return False
    alternatives = islice(_expand_braces(pattern), _MOST_ALTERNATIVES)
    return any(_segments_match(path.split("/"), alternative.split("/")) for alternative in alternatives)


def _expand_braces(pattern: str) -> Iterator[str]:
    braces = _BRACES.search(pattern)
    if braces is None:
        yield pattern
        return
    for choice in braces[1].split(","):
        yield from _expand_braces(pattern[: braces.start()] + choice + pattern[braces.end() :])


def _segments_match(names: list[str], patterns: list[str]) -> bool:
    reached = {0}  # how many names the patterns so far can have used up
    for pattern in patterns:
        if pattern == "**":
            for index, name in enumerate(names):
                if index in reached and not name.startswith("."):
                    reached.add(index + 1)
        else:
            reached = {index + 1 for index in reached if index < len(names) and _name_matches(names[index], pattern)}
    return len(names) in reached


def _name_matches(name: str, pattern: str) -> bool:
    return (pattern.startswith(".") or not name.startswith(".")) and fnmatchcase(name, pattern.replace("[^", "[!"))
