"""Values as they come out of JSON: of any shape, and with text that UTF-8 may be unable to hold."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def well_formed(text: str) -> str:
    """With each half of a surrogate pair replaced, since neither Ansible nor the node can take one."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def counted(count: int, noun: str) -> str:
    """Such as "1 fix" and "1,200 turns"."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('x') else 's'}"


def printable(text: str) -> str:
    """Stored text must not steer a terminal, or turn the rest of a line around."""
    return re.sub("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text)


def as_path(named: str | Path) -> Path:
    """Without what JSON can hold and no file's name can: a NUL, or half of a surrogate pair that stands for no byte."""
    kept = (one for one in str(named) if not ("\ud800" <= one < "\udc80" or "\udd00" <= one <= "\udfff"))
    return Path("".join(kept).replace("\0", ""))
