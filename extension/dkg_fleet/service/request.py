"""Who may call a bridge, and what a prompt must look like."""

from __future__ import annotations

import hmac
import json
import re
from collections.abc import Sequence
from email.message import Message as Headers
from io import BufferedIOBase
from typing import NamedTuple

SESSION_BUSY = 429, "The session is busy with a turn."
SESSION_ENDED = 503, "The session has ended."

_LARGEST_BODY = 1_000_000
_TOO_LARGE = 413, f"The body must be at most {_LARGEST_BODY} bytes."
_CUT_SHORT = 400, "The body was cut short."
_LOOPBACK = re.compile(r"(localhost|\[::1\]|127(\.(25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])){3})(:[0-9]*)?", re.IGNORECASE)
_LENGTH = re.compile(r"[0-9]{1,18}")
_CHUNK_SIZE = re.compile(rb"([0-9A-Fa-f]{1,16})(;.*)?\r\n")


class Prompt(NamedTuple):
    text: str
    correlation_id: str


class RefusalError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.body = {"error": message, "retryAfter": 5} if status == 429 else {"error": message}


def authorize(headers: Headers, tokens: Sequence[str]) -> None:
    # A web page can reach loopback, directly or by rebinding its own name to it.
    if "Origin" in headers or not _LOOPBACK.fullmatch(headers.get("Host", "").strip()):
        raise RefusalError(403, "The bridge takes no request with an Origin, or with a Host that is not loopback.")
    if not tokens:
        raise RefusalError(503, "The bridge has no token. Run the dkg.fleet.prime playbook.")
    presented = headers.get("x-dkg-bridge-token", "").strip().encode()
    if not any(hmac.compare_digest(token.encode(), presented) for token in tokens):
        raise RefusalError(401, "The x-dkg-bridge-token header is missing or wrong.")


def read_body(headers: Headers, stream: BufferedIOBase) -> bytes:
    if "Transfer-Encoding" in headers:
        return _read_chunks(stream)
    length = headers.get("Content-Length", "0").strip()
    if not _LENGTH.fullmatch(length):
        raise RefusalError(400, "Content-Length must be a number.")
    return _read(stream, int(length), room=_LARGEST_BODY)


def parse_prompt(body: bytes, own_session_id: str) -> Prompt:
    try:
        fields = json.loads(body.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise RefusalError(400, "The body must be a JSON object, in UTF-8.")
    text, correlation_id = fields.get("text"), fields.get("correlationId")
    if not isinstance(text, str) or not text.strip():
        raise RefusalError(400, "text must be a string that is not blank.")
    if not isinstance(correlation_id, str) or not correlation_id:
        raise RefusalError(400, "correlationId must be a string that is not empty.")
    if fields.get("sessionId") not in (None, own_session_id):
        raise RefusalError(409, "sessionId names another session. Read the descriptors again.")
    return Prompt(text.strip(), correlation_id)


def _read_chunks(stream: BufferedIOBase) -> bytes:
    body = bytearray()
    while size := _CHUNK_SIZE.fullmatch(stream.readline(1024)):
        chunk = _read(stream, int(size[1], 16), room=_LARGEST_BODY - len(body))
        if stream.readline(2) != b"\r\n":
            break
        if not chunk:
            return bytes(body)
        body += chunk
    raise RefusalError(*_CUT_SHORT)


def _read(stream: BufferedIOBase, size: int, *, room: int) -> bytes:
    if size > room:
        raise RefusalError(*_TOO_LARGE)
    content = stream.read(size)
    if len(content) < size:
        raise RefusalError(*_CUT_SHORT)
    return content
