"""Secrets that their place gives away: in a URL, a header, a cookie, a call that logs in, or SQL."""

from __future__ import annotations

from collections.abc import Iterator

from .labelled import literal
from .patterns import BLANK, Span, regex
from .values import Claim, fits, is_placeholder

# In these the group is a password.
_PASSWORDS = (
    (  # An error repeats a URL that lacks the colon after its scheme.
        rf"""[:a-z]//[^{BLANK}:/@"']{{0,100}}:(?!\d{{1,5}}[/?#"',])"""
        rf"""([^{BLANK}"]{{1,200}}?)@(?![^{BLANK}/@"',]{{0,100}}@)"""
    ),
    r""":([^\s:@"']{1,100})@tcp\(""",  # Go's MySQL driver
    r"""jdbc:oracle:\w{1,9}:\w{1,60}/([^\s@]{1,100})@""",
    (
        r"""(?:auth ?= ?|Auth|\.(?:login|authenticate|simple_bind(?:_s)?)|Credentials?)\("""
        r"""["'][^"'\n]{1,100}["'], ?["']([^"'\n]{1,200})["']"""
    ),
    r"(?m)^[\w.*-]{1,100}:(?:\d{4,5}|\*):[A-Za-z_*][\w*-]{0,60}:[A-Za-z_][\w-]{0,60}:(\S+)\r?$",  # .pgpass
)
_IDENTIFIED_BY = r"""(?i)identified (?:with \w{1,40} )?by (?=["'])"""
_AUTHORIZATION = r"""(?i)authorization\\?["']?\]? ?[:=,] ?\\?["']?[a-z-]{3,12} ([\w.~+/=:|-]{8,})"""
_TOKENS = (
    r"\b(?:Bearer|Basic) ([\w.~+/=-]{16,})",
    r"://([\w-]{20,200})@",
)
_COOKIES = r"""(?:(?i:cookie)["']?: ?|--cookie |curl -b )["']?([\w.-]{1,80}=[^\n"']*)"""
_COOKIE = r"(?<![\w.-])(?!(?i:path|domain|expires|max-age|samesite)=)[\w.-]+=([^\s;]+)"


def find(text: str) -> Iterator[Span]:
    yield from _passwords(text)
    yield from _tokens(text)


def _passwords(text: str) -> Iterator[Span]:
    for pattern in _PASSWORDS:
        yield from (match.span(1) for match in regex(pattern).finditer(text) if not is_placeholder(match[1]))
    for lead in regex(_IDENTIFIED_BY).finditer(text):
        if span := literal(Claim.PASSWORD, text, lead.end()):
            yield span


def _tokens(text: str) -> Iterator[Span]:
    for match in regex(_AUTHORIZATION).finditer(text):
        if fits(Claim.SECRET, match[1]) and (
            fits(Claim.TOKEN, match[1]) or regex("(?i)b(?:earer|asic) ").search(match[0])
        ):
            yield match.span(1)
    for pattern in _TOKENS:
        yield from (match.span(1) for match in regex(pattern).finditer(text) if fits(Claim.TOKEN, match[1]))
    for header in regex(_COOKIES).finditer(text):
        for cookie in regex(_COOKIE).finditer(text, *header.span(1)):
            if fits(Claim.TOKEN, cookie[1]):
                yield cookie.span(1)
