"""Private keys in PEM, OpenSSH, PGP and PuTTY form, whole or cut off at either end."""

from __future__ import annotations

from collections.abc import Iterator

from .patterns import Span, regex

_MARKER = r"----[- ](BEGIN|END) (?:[A-Z0-9 ]{0,30}(?:PRIVATE|SECRET) KEY[A-Z ]{0,6}|OpenVPN Static key V1)[- ]----"
_GAP = r"""(?:[\s"'>#,]|\\{1,2}[nr]){1,40}"""
_LINE = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}|[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]+(?=[\r\n\\]|\Z)"
_BODY = rf"(?:(?:{_GAP})?(?:{_LINE}))+(?:\s+\Z)?"
_BODY_BACKWARDS = r"(?:\s|[nr]\\){1,40}[A-Za-z0-9+/=]+(?:(?:\s|[nr]\\){1,40}[A-Za-z0-9+/=]{40,})+"
_PUTTY = r"Private-Lines: \d{1,3}\s{1,20}((?:[A-Za-z0-9+/=]+\s{1,20})+Private-MAC: \w+|[A-Za-z0-9+/=\r\n]+)"


def find(text: str) -> Iterator[Span]:
    markers = list(regex(_MARKER).finditer(text))
    done = 0
    for marker, following in zip(markers, [*markers[1:], None]):
        if marker[1] == "END":
            if body := regex(_BODY_BACKWARDS).match(text[done : marker.start()][::-1]):
                yield marker.start() - body.end(), marker.end()
        elif following and following[1] == "END" and _holds_a_key(text[marker.end() : following.start()]):
            yield marker.start(), following.end()
        elif body := regex(_BODY).match(text, marker.end(), following.start() if following else len(text)):
            yield marker.start(), body.end()
        done = marker.end()
    for match in regex(_PUTTY).finditer(text):
        yield match.span(1)


def _holds_a_key(between: str) -> bool:
    """Code and prose that only name the two markers stay."""
    return bool(regex(r"[A-Za-z0-9+/]{30}|\A(?:[\r\n\\][A-Za-z0-9+/=]*)+\Z").search(between))
