"""A word that is built like a password or a key, close to talk of one, in whatever syntax or sentence."""

from __future__ import annotations

from collections.abc import Iterator

from .labelled import names_in
from .languages import mentions_password
from .patterns import Span, before, clause, is_declared_public, regex
from .values import is_placeholder

_REACH = 60
_PASSWORD_TALK = (
    r"(?i)passw|passphrase|\bpwd?\b|\blog(?:ged)?[ -]?[io]n|sign[ -]?in|\bcred|secret|securestring|smbclient"
    r"|pw\b|pass\b|user|admin|\broot\b|account|auth|connect|ssh|ftp|sql|keygen|crypt|unlock"
)
_KEY_TALK = r"(?i)(?:\b|_)(?:key|token|secret|credential|auth)"
_WORD = r"(?<![\w!@#$^&*+.\\/-])[A-Za-z0-9][\w!@#$%^&*+-]{7,63}(?![\w!@#$%^&*+/(\[=-]|\.\w)"
# Words and then a number, or a word with digits for letters: Summer2024!, blue#Horse77, P@ssw0rd.
_PASSWORD = r"(?=.*[a-z]{2})(?=.*\d)(?:.*[!@#$%^&*].*|[A-Z][a-z]{2,}(?:[_-]?[A-Za-z][a-z]+)?[_-]?\d{2,})"
# Built alike, but a standard, a version, a login such as ada@web1, or a ticket such as fleet#12.
_STANDARD = (
    r"(?i).*(?:sha|base|aes|utf|int|float|rsa|ed|x|win|python)[_-]?\d+|.*%[0-9A-F]{2}.*@.*|.*@v?\d+"
    r"|(?:windows|ubuntu|debian|postgres|server)\d+|(?-i:[a-z][a-z0-9_-]+(?:@[a-z][a-z0-9-]+|#\d+))"
)
# Hex as long as a commit or an MD5 sum, where neither would stand.
_HEX_KEY = (
    r"(?:\blogin |/v\d/|\b(?!sha|md|git|rev|commit|build|tmp|test)[a-z]{2,6}_(?=\w{40}))"
    r"((?:[0-9a-f]{16}_)?[0-9a-f]{32,40})\b"
)
# Most often a commit, a sum or a record's id, so its own sentence has to call it a key.
_LIKE_AN_ID = r"(?i)(?<![\w/-])(?:[a-z]{2,8}[_-]){0,2}(?:[0-9a-f]{8}(?:-?[0-9a-f]{4}){4}[0-9a-f]{8}|[0-9a-f]{40})\b"
_KEY = r"(?i).*(?:key|token|secret|credentials?|password)|pat"
_CALLED_AFTERWARDS = r"""["'`]? (?:is|was|as) (?:the|my|our|your|an?) [\w -]{1,40}"""
_OF_SOMETHING_ELSE = r"(?i)\b(?:in|at|by|since|after|before|from|for|of|on|user|tenant|request|row|job)\W{1,4}\Z"
_RECOVERY_CODES = r"(?i)(?:backup|recovery) codes?(?: is| are)?((?:(?:[\s:,]|and ){1,9}(?=[a-z-]{0,19}\d)[\w-]{6,20})+)"
_NAMED_AFTERWARDS = r"(?:^|[.,:\n] ?)([\w!@#$%^&*-]{8,64}) is (?:the|my|our) (?:\w{1,20} )?password(?! ?\w)"


def find(text: str) -> Iterator[Span]:
    for pattern in (_HEX_KEY, _NAMED_AFTERWARDS):
        yield from (match.span(1) for match in regex(pattern).finditer(text))
    for codes in regex(_RECOVERY_CODES).finditer(text):
        yield from (code.span() for code in regex(r"[\w-]{6,}").finditer(text, *codes.span(1)))
    yield from (match.span() for match in regex(_LIKE_AN_ID).finditer(text) if _is_called_a_key(text, *match.span()))
    for word in regex(_WORD).finditer(text):
        if word[0].isalpha():
            continue
        around = text[max(0, word.start() - _REACH) : word.end() + _REACH]
        if regex("[0-9a-f]{32}").fullmatch(word[0]):
            if regex(_KEY_TALK).search(around) and not is_declared_public(text, *word.span(), 0):
                yield word.span()
        elif _is_built_like_a_password(word[0]) and (regex(_PASSWORD_TALK).search(around) or mentions_password(around)):
            yield word.span()


def _is_called_a_key(text: str, start: int, end: int) -> bool:
    lead = clause(before(text, start, _REACH))
    if afterwards := regex(_CALLED_AFTERWARDS).match(text, end):
        lead = afterwards[0]
    elif regex(_OF_SOMETHING_ELSE).search(lead + " ") or is_declared_public(text, start, end, 0):
        return False
    return any(regex(_KEY).fullmatch(name.text) for name in names_in(lead))


def _is_built_like_a_password(word: str) -> bool:
    return bool(regex(_PASSWORD).fullmatch(word)) and not (regex(_STANDARD).fullmatch(word) or is_placeholder(word))
