"""Long random values that no pattern knows, told from identifiers by how unlike words they are."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from .patterns import Span, before, is_declared_public, regex

_SHORTEST = 20
# A letter, and those that often follow it: the 250 commonest pairs in the words of Python's standard library.
_FOLLOWERS = (
    "a:bcdgiklmnprstuvxy b:aeilorsuy c:acehiklorstu d:adeilorsu e:abcdefgilmnopqrstvwxy f:aefilorsu g:aehilnrsu "
    "h:aeiot i:abcdefglmnoprstvz k:eis l:adeilostuy m:abeimopsu n:acdefgiklnostuv o:bcdfgiklmnoprstuvw p:aeiloprstuy "
    "q:u r:acdefgiklmnoprstuy s:acehilopstuy t:acdefhilmoprstuy u:abceilmnprst v:aei w:aeinor x:ept y:npst z:e"
)
_RUN = rf"(?<![\w+/-])(?:(?<=\\)[nrt])?([\w+/-]{{{_SHORTEST},}}={{0,2}})"
_GENERATED_PASSWORD = r"""(?<![^\s"'`])[\w!@#$%^&*+=?~-]{16,64}(?=[.,]?(?![^\s"'`]))"""
_PUBLIC_VALUE = (
    r"0x[0-9a-fA-F]+|(?:12D3Koo|16Uiu2HA|Qm)\w{39,46}|baf[a-z2-7]{50,}|z6Mk\w{44}"  # peer ids, CIDs, did:key
    r"|[13][a-km-zA-HJ-NP-Z1-9]{25,34}|(?:bc|tb|cosmos|addr|age|npub)1[a-z0-9]{30,}|5[C-H][a-km-zA-HJ-NP-Z1-9]{46}"
    r"|sha\d{1,3}-.*|AAAA[BCE][23].*|0[0-7][0-9A-HJKMNP-TV-Z]{24}"  # integrity, SSH public keys, ULIDs
    r"|(?:toolu|call|msg|req|resp|chatcmpl|run|thread|asst|file|org|user|cus|sub|price|prod|pi|ch|evt|pk)[_-]\w+"
)
_PUBLIC_LEAD = r"(?:base64,|\bh1:|/d/|/folders/)\Z"
_PUBLIC_BLOCK = r"-----BEGIN [A-Z ]{0,20}(?:CERTIFICATE|PUBLIC KEY|SIGNATURE)[A-Z ]{0,9}-----[\sA-Za-z0-9+/=\\]*"


def find(text: str) -> Iterator[Span]:
    text = regex(_PUBLIC_BLOCK).sub(lambda block: " " * len(block[0]), text)
    public_end = 0
    for run in regex(_RUN).finditer(text):
        for start, end in _candidates(text, *run.span(1)):
            if not _is_random_token(text[start:end]):
                continue
            if regex(_PUBLIC_LEAD).search(before(text, start, 9)) or is_declared_public(text, start, end, public_end):
                public_end = end
            else:
                yield _with_dotted_parts(text, start, end)
    for word in regex(_GENERATED_PASSWORD).finditer(text):
        has_each_class = all(regex(one).search(word[0]) for one in ("[a-z]", "[A-Z]", r"\d", "[!@#$%^&*?~]"))
        if has_each_class and oddness(word[0]) >= 0.6:
            yield word.span()


def oddness(value: str) -> float:
    """The share of neighbouring characters that words would not put together: 0.2 in camelCase, 0.75 in base64."""
    pairs = [part[at : at + 2] for part in regex("[A-Za-z0-9]+").findall(value[:200]) for at in range(len(part) - 1)]
    pairs = [pair for pair in pairs if not pair.isdigit()]
    return sum(pair not in _usual_pairs() for pair in pairs) / len(pairs) if pairs else 0.0


@cache
def _usual_pairs() -> frozenset[str]:
    pairs = [entry[0] + follower for entry in _FOLLOWERS.split() for follower in entry[2:]]
    return frozenset(cased for pair in pairs for cased in (pair, pair.upper(), pair.title()))


def _candidates(text: str, start: int, end: int) -> Iterator[Span]:
    """A slash is part of base64, or it parts a path. A file's path stays; a URL may carry a secret in one part."""
    run, lead = text[start:end], before(text, start, 200)
    in_url = "/" in run and ("/p2p/" in run or regex(r"://[\w.:@/~%-]{0,190}\Z").search(lead))
    has_folder = "/" in run and any(
        len(part) > 2 and part[1:].islower() and oddness(part) < 0.2 for part in run[:200].split("/")
    )
    if in_url:
        for part in regex(rf"[^/]{{{_SHORTEST},}}").finditer(text, start, end):
            yield part.span()
    elif not has_folder or run.endswith("=") or "+" in run:
        yield start, end


def _with_dotted_parts(text: str, start: int, end: int) -> Span:
    """A token's other parts may be too short to be told alone."""
    left = regex(r"(?:\.\w{1,9})?\.[\w-]{10,}").match(before(text, start, 100)[::-1])
    right = regex(r"(?:\.[\w-]{10,100}){1,3}").match(text, end)
    return start - left.end() if left else start, right.end() if right else end


def _is_random_token(value: str) -> bool:
    if regex(_PUBLIC_VALUE).fullmatch(value) or regex("(?i)abcdefg|0123456").search(value):  # or an alphabet
        return False
    # Hex is judged with the wallet keys, and here it is a commit or a UUID within a name.
    is_hex = regex("(?:0x|g)?[0-9a-fA-F]+").fullmatch
    parts = [part for part in regex("[A-Za-z0-9]+").findall(value) if not is_hex(part)]
    longest = max(parts, key=len, default="")
    if len(longest) >= _SHORTEST and _is_random(longest):
        return True
    whole = "-".join(parts)
    has_both_cases = not (whole.islower() or whole.isupper())
    return len(whole) >= _SHORTEST and len(longest) >= 10 and has_both_cases and _is_random(whole)


def _is_random(value: str) -> bool:
    return len(set(value)) >= 12 and oddness(value) >= (0.5 if len(value) >= 32 else 0.56)
