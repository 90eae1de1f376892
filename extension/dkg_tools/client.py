"""The node's HTTP API. It uses no proxy and follows no redirect, so the token goes to the node and nowhere else."""

from __future__ import annotations

import contextlib
import json
import time
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import SplitResult, urlencode, urlsplit

from .errors import DkgError, NodeUnavailableError, OutcomeUnknownError
from .settings import Settings

Json = dict[str, Any]

JSON_LIMIT = 10 * 1024 * 1024
TRIES_WHEN_BUSY = 3
LONGEST_WAIT_SECONDS = 5
SLOW_CALL_SECONDS = 240


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    content: bytes | None = None
    content_type: str = "application/json"
    slow: bool = False
    """Work that takes the node minutes and goes on if we leave: publishing, sharing, importing. Never repeated."""

    @property
    def writes(self) -> bool:
        return self.method != "GET" and self.path != "/api/query"


@dataclass(frozen=True)
class Response:
    status: int
    body: Json
    retry_after: int | None


class Node:
    def __init__(self, settings: Settings, timeout: float = 30) -> None:
        self.settings = settings
        self.timeout = timeout

    @cached_property
    def agent_address(self) -> str:
        """Working memory is found only under this exact spelling; any other gives no rows and no error."""
        return str(part_of(self.call("GET", "/api/agent/identity"), "agentAddress"))

    def call(self, method: str, path: str, values: Json | None = None, *, slow: bool = False) -> Json:
        """Send `values`, less those that are None, as the query of a GET or the body of anything else."""
        values = {key: value for key, value in (values or {}).items() if value is not None}
        if method == "GET":
            query = urlencode(
                {key: str(item).lower() if isinstance(item, bool) else item for key, item in values.items()}
            )
            return self.send(Request(method, f"{path}?{query}" if query else path))
        content = json.dumps(values).encode()
        if len(content) > JSON_LIMIT:
            raise DkgError(f"The request is {len(content)} bytes and the node takes {JSON_LIMIT}. Send it in parts.")
        return self.send(Request(method, path, content, slow=slow))

    def send(self, request: Request) -> Json:
        response = self._authorized(request)
        for _ in range(0 if request.slow else TRIES_WHEN_BUSY - 1):
            if response.retry_after is None or response.retry_after > min(LONGEST_WAIT_SECONDS, self.timeout):
                break
            time.sleep(response.retry_after)
            response = self._authorized(request)
        return _result(request, response)

    def _authorized(self, request: Request) -> Response:
        for token in self.settings.tokens() or [""]:
            response = self._exchange(request, token)
            if response.status != 401:
                return response
        role = self.settings.role
        # Only Prime Agent's dkg.json holds a token.
        other = f"{role}_bridge_token" if role == "prime_adapter" else "DKG_API_TOKEN in this agent's environment"
        advice = f"Check {role}_dkg_home and {other}."
        raise DkgError(f"The DKG node accepts no token that this machine has. {advice}", 401)

    def _address(self) -> SplitResult:
        with contextlib.suppress(ValueError):
            url = urlsplit(self.settings.node_url())
            if url.scheme in ("http", "https") and url.hostname and url.port != 0 and " " not in url.netloc:
                return url
        raise DkgError(f"The node's address is not usable. The operator can set {self.settings.role}_daemon_url.")

    def _exchange(self, request: Request, token: str) -> Response:
        url = self._address()
        connect = HTTPSConnection if url.scheme == "https" else HTTPConnection
        headers = {"Content-Type": request.content_type, **({"Authorization": f"Bearer {token}"} if token else {})}
        with contextlib.closing(connect(url.netloc, timeout=self.timeout)) as connection:
            try:
                connection.connect()
            except OSError as error:
                raise NodeUnavailableError(
                    f"The DKG node at {url.netloc} is down ({error}). Try `dkg start`."
                ) from None
            try:
                connection.sock.settimeout(SLOW_CALL_SECONDS if request.slow else self.timeout)
                connection.request(request.method, url.path.rstrip("/") + request.path, request.content, headers)
                response = connection.getresponse()
                content = response.read()
            except (OSError, HTTPException) as error:
                raise _unanswered(request, str(error)) from None
        wait = response.getheader("Retry-After", "") if response.status in (429, 503) else ""
        return Response(response.status, _parse(content), int(wait) if wait.isdecimal() else None)


def part_of(answer: Json, *path: str) -> Any:
    """A part that the node's answer always has."""
    value: Any = answer
    for name in path:
        if not isinstance(value, dict) or value.get(name) is None:
            raise DkgError(f"The answer has no {'.'.join(path)}; is this a DKG node?", answer=answer)
        value = value[name]
    return value


def _parse(content: bytes) -> Json:
    with contextlib.suppress(ValueError):
        if isinstance(body := json.loads(content), dict):
            return body
    return {"error": "the answer is not a JSON object; is this a DKG node?"}


def _unanswered(request: Request, reason: str) -> DkgError:
    if not request.writes:
        return NodeUnavailableError(f"The DKG node did not answer ({reason}).")
    return OutcomeUnknownError(
        f"The DKG node did not confirm the call ({reason}) but may still carry it out. Do not send it again before "
        "you have looked at the result; for a knowledge asset, read its history."
    )


def _result(request: Request, response: Response) -> Json:
    status, body = response.status, response.body
    # The node reports some failures with 200 or 207.
    declined = any(body.get(key) is False for key in ("ok", "success", "delivered"))
    if status in (200, 201, 202) and not body.get("error") and not declined:
        return body
    reason = f"HTTP {status}: {body.get('error') or json.dumps(body)}" + (
        f" [{body['code']}]" if "code" in body else ""
    )
    if status == 207 and "contextGraphError" in body:
        raise DkgError(f"The asset WAS published; do not publish it again. A later step failed. {reason}", status, body)
    if status == 207:
        raise DkgError(f"The node did only a part of this. {reason}", status, body)
    if response.retry_after is not None:
        raise NodeUnavailableError(f"The node is busy; try again in {response.retry_after} s. {reason}", status, body)
    if request.slow and status >= 500:
        raise _unanswered(request, reason)
    raise DkgError(f"The DKG node refused the call. {reason}", status, body)
