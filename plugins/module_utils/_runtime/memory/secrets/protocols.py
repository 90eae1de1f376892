"""Secrets that their place gives away: in a URL, a header, a cookie, a command's arguments or SQL."""

from __future__ import annotations

from collections.abc import Iterator

from .labelled import literal
from .patterns import BLANK, Span, regex
from .values import Claim, fits, is_placeholder

_ARGUMENTS = r"\b(?:[^\n|;&]|\\\n){0,300}?\s"
# In these the group is a password.
_PASSWORDS = (
    rf"""://[^{BLANK}:/@"']{{0,100}}:(?!\d{{1,5}}[/?#"',])([^{BLANK}"]{{1,200}}?)@(?![^{BLANK}/@"',]{{0,100}}@)""",
    rf"""(?:curl|wget|http|xh){_ARGUMENTS}(?:-[a-zA-Z]{{0,4}}[uUa] ?|--(?:proxy-)?(?:user|auth)[ =])"""
    r"""["']?[^\s:"']{0,100}:(?!//)([^\s"']+)""",
    rf"(?:smb|rpc)client{_ARGUMENTS}-U ?[^\s%]{{1,60}}%(\S+)",
    r""":([^\s:@"']{1,100})@tcp\(""",  # Go's MySQL driver
    r"""jdbc:oracle:\w{1,9}:\w{1,60}/([^\s@]{1,100})@""",
    r"""(?:auth ?= ?\(|BasicAuth\(|\.login\(|Credential\()["'][^"'\n]{1,100}["'], ?["']([^"'\n]{1,200})["']""",
    (
        r"""echo (?:["']?\w{1,40}:)?["']?([^\s"'|]{1,100})["']? ?\| ?"""
        r"""(?:(?:sudo )?chpasswd|sudo -S|[^\n|]{1,100}--password-stdin)"""
    ),
    r"(?m)^[\w.*-]{1,100}:(?:\d{4,5}|\*):[A-Za-z_*][\w*-]{0,60}:[A-Za-z_][\w-]{0,60}:(\S+)\r?$",  # .pgpass
)
# After these comes one.
_PASSWORD_LEADS = (
    rf"(?:mysql\w{{0,6}}|mariadb|7z){_ARGUMENTS}-p(?=\S)",
    rf"(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo\w{{0,7}}){_ARGUMENTS}-p ?",
    rf"redis-cli{_ARGUMENTS}-a ",
    rf"(?:sqlcmd|zip|mosquitto_[ps]ub|ipmitool){_ARGUMENTS}-P ",
    rf"ldap[a-z]{{3,6}}{_ARGUMENTS}-w ",
    r"htpasswd -[a-zA-Z]{0,4}b[a-zA-Z]{0,4} \S{1,100} \S{1,60} ",
    r"ConvertTo-SecureString (?:-String )?(?=[\"'])",
    r"-pass(?:in|out|word)? pass:",
    r"""(?i)identified (?:with \w{1,40} )?by (?=["'])""",
)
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
    for pattern in _PASSWORD_LEADS:
        done = 0
        for lead in regex(pattern).finditer(text):
            if lead.end() >= done and (span := literal(Claim.PASSWORD, text, lead.end())):
                done = span[1]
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
