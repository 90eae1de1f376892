"""An error's signature, by which it is known again, and the stored ones that a text repeats."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from .terms import telling, terms

if TYPE_CHECKING:
    from ..tables import Tables

_VARYING = (
    (r"(?<!\S)\S*\.\.\.\]?$", ""),  # where we or a tool cut a long line
    (r"[\u2018\u2019]", "'"),
    (r"(?<=\d) - (?=error )", ": "),
    (r"^\d+:\d+ +|^E\s+|\b(?:[a-z_][a-z\d_]*\.)+(?=[A-Z]\w*(?:Error|Exception)\b)", ""),
    (r"""(?<![\w.])(?:/private)?(?:/tmp|/var/tmp|/var/folders|/dev/shm|/run/user)/[^\s:'")]+""", "<path>"),
    (r"(?<![\w.])(?:/(?:home|Users)/[\w.-]+|~)(?:/[\w.@+-]+(?=/))*", "~"),  # clones and worktrees differ in those
    (r"\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d[:_][\d:_.,]+(?:Z|[+-]\d\d:?\d\d)?)?|\b\d+:\d\d:\d\d[\d.,]*", "<time>"),
    (r"\b\d+(?:\.\d+)? ?(?:[mnu]?s|sec(?:ond)?s?|min(?:ute)?s?)\b", "<time>"),
    (r"(?:\b(?:\d{1,3}\.){3}\d{1,3}|\[[0-9a-f:]{3,}\])(?::\d+)?|\b0x[0-9a-fA-F]+", "<address>"),
    (r"(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|(?<![\w.])\d{4,}\b", "<id>"),
    (r"(?<=\w)(?::\d+)+\b|\(\d+,\d+\)|,? line \d+", ""),
    (r"^\S+: (?=fatal error: .*(?:No such file|file not found)|error TS2307)", ""),  # whichever file needs it
    (r"\s+", " "),
)
_OF_ANY_FAILURE = """
address assert assertion AssertionError build command err error exception exit fail failure fatal id lifecycle
ELIFECYCLE Makefile npm pass path process skip status suite test total warning
expected false true mismatched E0308 invalid syntax SyntaxError
"""
_OF_ANY_PROGRAM = """
IndexError KeyError TypeError AttributeError ZeroDivisionError RecursionError StopIteration FileNotFoundError
TimeoutError JSONDecodeError RangeError NullPointerException java lang thread main panic runtime Errno
list tuple string index indices range integer NoneType object subscriptable iterable callable unpack non division
divide zero maximum recursion depth call stack size exceeded expecting value line column char file directory
timed undefined null nil pointer dereference memory function segmentation fault core dumped
"""


def signature_of(error: str) -> str:
    """Its first line, less what differs from one time or machine to the next."""
    line = error.partition("\n")[0]
    for pattern, placeholder in _VARYING:
        line = re.sub(pattern, placeholder, line)
    return line.strip()


def has_fixes(tables: Tables) -> bool:
    return bool(tables.execute("SELECT 1 FROM failures WHERE mender IS NOT NULL").fetchone())


def menders_of(tables: Tables, lines: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Each signature that stands in one of the lines, with the key of an entry that mended it. The newest first."""
    if text := "\n".join(map(signature_of, lines)):
        query = "SELECT signature, mender FROM failures WHERE mender IS NOT NULL AND instr(?, signature)"
        for signature, key in dict.fromkeys(tables.execute(f"{query} ORDER BY date DESC", (text,))):
            if is_distinctive(signature) and re.search(rf"(?<!\w){re.escape(signature)}(?![\w-]|\.\w|: \w)", text):
                yield signature, key


def is_distinctive(signature: str) -> bool:
    """Unlike "2 failed, 7 passed", which any number of causes print."""
    return _says_more(signature, _OF_ANY_FAILURE)


def is_stock(signature: str) -> bool:
    """As "list index out of range" is, which a language says of a whole kind of bug."""
    return not _says_more(signature, _OF_ANY_FAILURE + _OF_ANY_PROGRAM)


def _says_more(signature: str, words: str) -> bool:
    return any(not term.isdigit() for term in {*telling(terms(signature))} - {*terms(words)})
