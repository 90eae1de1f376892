"""Names that announce a secret: DB_PASS, clientSecret, X-Api-Key, "access token"."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .patterns import before, regex, words_of
from .values import Claim

_STEM = (
    r"(?:pass|pw|psk|secret|token|key|cred|auth|pin|sig|sess|sid|salt|pepper|seed|mnemonic|bearer|jwt|pat|otp|hmac"
    r"|kennwort|contrase\Wa|senha)[\w-]{0,60}"
)
_PASSWORD = (
    r"\w*(?:password|passwd|passphrase|passwort)|passcode|pwd|pw|psk"
    r"|(?:db|ssh|require|store|key|admin|root|user|bind)(?:pass|pw)|kennwort|contrase|senha"
)
_SECRET = (
    r"\w*secret|(?:api|access|secret|private|priv|auth|master|app)key|(?:api|auth|access)token|masterauth|mnemonic"
)
_SECRET_KEY = (
    r"api|access|secret|private|priv|account|auth|master|app|application|server|client|signing|encryption|license"
    r"|subscription|shared|admin|service|deploy|wallet|consumer|session|hmac|aes|functions|webhook|unseal|recovery"
)
_SECRET_TOKEN = r"api|access|auth|refresh|bearer|bot|session|secret|private|admin|bridge|vault|security|personal|oauth"
_HINT = (
    r"\w*(?:keys?|tokens?)|secrets|passwords|pass|auth|authorization|cred(?:ential)?s?|sig"
    r"|signature|session|\w*sess(?:ion)?id"
    r"|sid|salt|pepper|seed|bearer|jwt|pat|hmac"
)
_SUFFIX = r"value|prod|production|dev|staging|test|live|old|new|b|base|hex|plain|plaintext|raw|confirm|confirmation"
_DESCRIBES = (
    r"file|path|dir|url|uri|name|ids?|type|length|len|count|hash|sha|digest"
    r"|fingerprint|address|contract|ref|arn|version"
)
_SWITCH = r"max|has|is|use|no|update|ask"
# A cache or a host has a key that is no secret, but its password is one.
_OTHER_KEY = r"public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|host|page|next"
_OTHER_PASS = r"a|per|first|second|single|one|two|multi|render|proxy|fastcgi|uwsgi|low|high|must|should|gpio|led"


class Name(NamedTuple):
    text: str
    start: int
    end: int
    claim: Claim


def names_in(text: str) -> Iterator[Name]:
    lowered = text.encode("ascii", "replace").lower().decode()  # keeps every position, as str.lower does not
    for stem in regex(_STEM).finditer(lowered):
        head = before(text, stem.start(), 60)
        start = stem.start() - len(regex(r"[^\w-]").split(head[::-1], 1)[0])
        name = text[start : stem.end()]
        if claim := _claim(name, before(text, start, 60)):
            yield Name(name, start, stem.end(), claim)


def _claim(name: str, lead: str) -> Claim:
    words = words_of(name)
    while len(words) > 1 and regex(_SUFFIX).fullmatch(words[-1]):
        words.pop()
    if not any(regex(f"{_PASSWORD}|{_SECRET}|{_HINT}|pin|otp").fullmatch(word) for word in words):
        return Claim.NONE
    last = words[-1]
    # In "API key" and "api.key", the word before belongs to the name.
    qualifier = words[-2] if len(words) > 1 else "".join(words_of(lead)[-1:]) if lead[-2:-1].isalpha() else ""
    disowning = f"{_SWITCH}|{_OTHER_KEY}" if regex(r"keys?|tokens?").fullmatch(last) else _SWITCH
    is_disowned = (len(words) > 1 or last == "key") and regex(disowning).fullmatch(qualifier)
    if is_disowned or name == "NOPASSWD" or regex(_DESCRIBES).fullmatch(last):
        return Claim.NONE
    if regex(_PASSWORD).fullmatch(last):
        return Claim.PASSWORD
    if last in ("pass", "pin", "otp"):
        return _claim_of_everyday_word(name, qualifier, lead)
    is_variable = name.isupper() and len(words) > 1
    if regex(_SECRET).fullmatch(last) or (last == "key" and regex(_SECRET_KEY).fullmatch(qualifier)):
        return Claim.SECRET
    if last == "token":
        return Claim.SECRET if regex(_SECRET_TOKEN).fullmatch(qualifier) else Claim.TOKEN
    return Claim.TOKEN if is_variable and last in ("key", "auth", "credentials", "pat", "salt") else Claim.HINT


def _claim_of_everyday_word(name: str, qualifier: str, lead: str) -> Claim:
    """Compilers, tests and circuit boards have passes and pins too."""
    if regex(_OTHER_PASS).fullmatch(qualifier):
        return Claim.NONE
    is_compound = len(words_of(name)) > 1 or name.startswith("--")
    return Claim.PASSWORD if is_compound or regex(r"(?i)user|login|\b(?:my|card|sim) \Z").search(lead) else Claim.TOKEN
