"""Whether what stands after a secret's name is the secret, or a placeholder, code or prose."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum

from .patterns import regex, words_of
from .randomness import oddness


class Claim(IntEnum):
    """How surely a name announces a secret. The surer, the less its value has to look like one."""

    NONE = 0
    HINT = 1  # key, session, TOKEN_FOR_CI
    TOKEN = 2  # also a word of parsers and language models
    SECRET = 3  # api_key, client_secret
    PASSWORD = 4


_PLACEHOLDER = (
    r"(?is)\[masked\].*|[\W_]*|x{3,}|(?:.{0,12}[_-])?x{4,}|.{0,12}(?:\.\.\.|\u2026|\*\*\*).{0,6}"
    r"|\$[{(].*|\{\{.*|\{%.*|[#%]?\{[\w.\[\]'\"()!: -]*\}?|%\(?\w+[)%]s?|%[sdrv]|\$\d|<[^>]*>|<[a-z_-]+|\[[a-z _-]+\]"
    r"|(?:your|insert|enter|replace)[_ -].*|.*[_ -]here|!(?:vault|secret|ref|sub|env)|@\w*[./][\w./-]+"
    r"|(?:~|\.{1,2}|[a-z]:)[/\\].*|(?-i:/[a-z][\w.-]*(?:/[\w.-]*)+|/Users/.*)|(?:https?|file|op|vault)://.*|arn:.*"
)
_VARIABLE = r"\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*)(?:[/.\[-].*)?"
_NO_VALUE = (
    r"(?i)none|null|nil|undefined|true|false|yes|no|on|off|str|string|bytes|int|bool|boolean|number|any|object|text"
    r"|required|optional|redacted|hidden|masked|omit|empty|unset|n/a|todo|tbd|value|always|never|on_create|await|new"
)
_SECRET_WORD = r"pass(?:word|wd|phrase|code)?s?|pwd?|secrets?|tokens?|keys?|apikey|cred(?:ential)?s?|auth|mnemonic"
_PROSE_WORD = (
    r"the|an?|of|and|or|to|is|are|was|be|in|on|for|with|not|no|if|it|its|your|my|our|their|as|by|at|from|has|have|we"
    r"|should|which|than|then|but|so|same|too|please|cannot|invalid|passwords?"
)
JARGON = (
    r"(?i)\d+-?(?:bits?|bytes?|char\w*|digits?)"
    r"|(?:base|sha|aes|utf|rsa|ed|argon|pbkdf|oauth|md)-?\d+(?:-?[a-z]+)?"
)
_IDENTIFIER = r"[*&@$!]{0,2}[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*"


def is_placeholder(value: str) -> bool:
    return any(regex(pattern).fullmatch(value) for pattern in (_PLACEHOLDER, _VARIABLE, _NO_VALUE))


def reads_as_prose(words: Iterable[str]) -> bool:
    return any(regex(_PROSE_WORD).fullmatch(word.lower().strip(".,:;")) for word in words)


def names_a_secret(value: str) -> bool:
    """As db_password and API_KEY do."""
    is_name = regex(r"[A-Za-z_.:-]+").fullmatch(value)
    return bool(is_name) and any(regex(_SECRET_WORD).fullmatch(word) for word in words_of(value))


def is_word(value: str) -> bool:
    return bool(regex(r"[A-Za-z][a-z]*(?:[-'/][a-z]+)?|[A-Z]+|[^\x00-\x7f]+").fullmatch(value))


def looks_generated(value: str) -> bool:
    if len(value) < 16 or not regex(r"[\w+/=.~%:|!@#$^&*-]+").fullmatch(value):
        return False
    return bool(regex(r"[0-9a-fA-F]{24}").search(value)) or oddness(value) >= 0.5


def is_code(value: str, rest_of_line: str) -> bool:
    """For a value without quotes: a call, an index, an attribute, or a variable that is passed on."""
    name = regex(_IDENTIFIER).match(value)
    if not name:
        return value[0] in "([{" and not looks_generated(value[1:])
    after = value[name.end() :] + rest_of_line
    if len(name[0]) >= 16 and oddness(name[0]) >= 0.5:
        return False
    if after.startswith(("(", "[", "<", "!(")):
        return bool(regex(r"[)\]>]|[(\[]\s*\Z").search(after))
    if name.end() < len(value.rstrip("!?")):
        return bool(regex(r"[,)]").match(after)) and names_a_secret(name[0])
    if regex(r"\d").search(name[0]):
        return bool(regex(r"(?:self|this|args|config|settings)\.").match(value))
    if regex(r"\w(?:\??\.|::|->)\w|\A[_*&]").search(value) or names_a_secret(name[0]):
        return True
    return bool(regex(r"\s*[)}]|[,;:]\s*\Z|, *\w+ ?[=:]| +(?:=|\|\|?|\?\??|\+|%|if|or|&&) ").match(after))


def fits(claim: Claim, value: str) -> bool:
    """For a value that is known to be neither code nor part of a sentence."""
    if claim is Claim.NONE or is_placeholder(value):
        return False
    if " " in value:
        words = value.split()
        return claim >= Claim.SECRET and len(words) <= 24 and not (reads_as_prose(words) or value.endswith((":", " ")))
    if claim <= Claim.TOKEN and regex("0x[0-9a-fA-F]{40}").fullmatch(value):  # the address of a coin
        return False
    if claim is Claim.HINT:
        return looks_generated(value)
    if claim is Claim.TOKEN:
        return len(value.encode(errors="replace")) >= 8 and (bool(regex(r"\d").search(value)) or looks_generated(value))
    return claim is Claim.PASSWORD or len(value) >= 6
