"""Takes credentials out of a text. Every pattern runs in linear time."""

from __future__ import annotations

import re
from collections.abc import Iterable

MASK = "[masked]"

_SPACE = r"\s\xa0\u2000-\u200a\u2028\u2029\u3000\ufeff"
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
    rf"(://[^{_SPACE}:/@]{{0,100}}:)[^{_SPACE}/@]{{1,200}}(?=@)",
    r"(\b(?:Bearer|Basic) )(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{16,}",
    r"""(?i)((?:secret|token|passw(?:or)?d|(?:api|access|private|secret)[ _-]?key)"""
    r"""["']?(?: {0,3}[:=] {0,3}| is )["']?)"""
    rf"""(?=[^{_SPACE}"'(]{{0,60}}\d)(?:[^{_SPACE}"'(),;]{{8,}}|\w{{0,7}}[^\0-\x7f{_SPACE}]+)""",
)


def masked(text: str, known_secrets: Iterable[str]) -> str:
    for secret in known_secrets:
        text = text.replace(secret, MASK)
    for pattern in (_KEY_BLOCK, _TOKEN):
        text = re.sub(pattern, MASK, text, flags=re.ASCII)
    for pattern in _LABELLED:
        text = re.sub(pattern, rf"\1{MASK}", text, flags=re.ASCII)
    return text
