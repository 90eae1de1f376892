"""Text made fit to store or show, to the letter as extension/prime/memory does it. tests/vectors holds both to that."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..text import well_formed

if TYPE_CHECKING:
    from ..._install.node_access import NodeAccess

MASK = "[masked]"
LONGEST_TEXT = 8000
# What JavaScript's trim() and \s take for white space.
SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))

_KEY_BLOCK = r"(?s)-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----.*?(?:-----END [A-Z ]{0,50}-----|\Z)"
_TOKEN_SHAPES = (
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",  # AWS
    r"(?:gh[pousr]_|github_pat_|glpat-|pypi-AgE|AIza|xox[abeprs]-|[rs]k_(?:live|test)_)[\w-]{16,}",
    r"(?:npm|hf)_[A-Za-z0-9]{30,}",
    r"sk-(?=[\w-]{0,60}(?:\d|[A-Za-z]{20}))[\w-]{20,}",  # OpenAI, Anthropic
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",  # JSON Web Token
)
# Pasted JSON has a written \n before the token.
_TOKEN = rf"(?:(?<![\w-])|(?<=\\n))(?:{'|'.join(_TOKEN_SHAPES)})"
# In these, the first group is a label that stays. A value needs a digit, so that `token = read_token()` stays too.
_LABELLED = (
    rf"(://[^{SPACE}:/@]{{0,100}}:)[^{SPACE}/@]{{1,200}}(?=@)",
    r"(\b(?:Bearer|Basic) )(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{16,}",
    r"""(?i)((?:secret|token|passw(?:or)?d|(?:api|access|private|secret)[ _-]?key)"""
    r"""["']?(?: {0,3}[:=] {0,3}| is )["']?)"""
    rf"""(?=[^{SPACE}"'(]{{0,60}}\d)[^{SPACE}"'(),;]{{8,}}""",
)


def tokens_of(node: NodeAccess) -> list[str]:
    return [token.value for token in (node.own_token, node.token) if token]


def masked(text: str, known_secrets: Iterable[str]) -> str:
    for secret in known_secrets:
        text = text.replace(secret, MASK)
    units = _code_units(text)
    for pattern in (_KEY_BLOCK, _TOKEN):
        units = re.sub(pattern, MASK, units, flags=re.ASCII)
    for pattern in _LABELLED:
        units = re.sub(pattern, rf"\1{MASK}", units, flags=re.ASCII)
    return well_formed(units)


def shortened(text: str) -> str:
    units, half = _code_units(text), LONGEST_TEXT // 2
    return well_formed(f"{units[:half]}\n[...]\n{units[-half:]}" if len(units) > LONGEST_TEXT else text)


def _code_units(text: str) -> str:
    """JavaScript counts an emoji as two."""

    def pair(match: re.Match[str]) -> str:
        high, low = divmod(ord(match[0]) - 0x10000, 0x400)
        return chr(0xD800 + high) + chr(0xDC00 + low)

    return re.sub("[\U00010000-\U0010ffff]", pair, text)
