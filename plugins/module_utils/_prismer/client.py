"""A client of Prismer's Mode B contract, with the reasons and errors that Prismer's own client gives."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from .._setup.module import Outcome
from .._setup.probes import Deadline
from .._shared import http
from .._shared.disk import MIB
from .._shared.errors import DkgError

DEFAULT_URL = "http://127.0.0.1:8765"

_URL = re.compile(r"http://127\.0\.0\.1:([1-9][0-9]{0,4})/?")
_QUOTED_CHARACTERS = 200
_DEPTH_LIMIT = 50
_ANSWER_FIELDS = {"output": str, "artifacts": list, "metadata": dict, "error": str}
_MAY_HAVE_RUN = "The task may have run, or may still be running; it was not sent again."


class _InvalidResponseError(Exception):
    """A 2xx reply that is not a result of the contract."""


def checked_url(url: object) -> str:
    """The contract has no authentication, so it is spoken on this one address only."""
    match = _URL.fullmatch(url) if isinstance(url, str) else None
    if match is None or int(match[1]) > 65535:
        # The value is not quoted, since it may hold a password.
        raise DkgError(
            f"url must be http://127.0.0.1 with an explicit port, such as {DEFAULT_URL}. Mode B is loopback only: "
            "localhost, other hosts, HTTPS, credentials, a path, a query and a fragment are refused."
        )
    return match[0].rstrip("/")


def probe(url: str, *, timeout: float) -> Outcome:
    reason = _why_unhealthy(url, Deadline(timeout))
    message = f"No healthy Mode B server is at {url} ({reason})." if reason else f"A server is listening at {url}."
    return Outcome({"changed": False, "healthy": reason is None, "reason": reason, "msg": message})


def _why_unhealthy(url: str, deadline: Deadline) -> str | None:
    try:
        with http.exchange("GET", f"{url}/health", headers={}, timeout=deadline.left) as response:
            return None if _is_success(response.status) else f"loopback_{response.status}"
    except http.RefusedError:
        return "not_found:refused"
    except http.TimedOutError:
        return "not_found:timeout"
    except http.NoAnswerError as error:
        return f"not_found:{error}"


def dispatch(url: str, task: Mapping[str, Any], *, timeout: float, check_mode: bool) -> Outcome:
    """Send the `task`, given under its names on the wire, exactly once."""
    deadline = Deadline(timeout)
    if check_mode:
        return Outcome({**_result(changed=False), "msg": "Nothing is dispatched in check mode."})
    try:
        status, content = _post(url, {name: value for name, value in task.items() if value is not None}, deadline)
        if not _is_success(status):
            return _failure(_status_error(status, content), f"The server at {url} answered with HTTP {status}.")
        answer = _parse_answer(content)
    except http.RefusedError:
        return _failure("mode_b_network:refused", f"Nothing listens at {url}, so nothing was sent.", changed=False)
    except http.TimedOutError:
        return _failure("mode_b_network:timeout", f"No whole answer came in {timeout:g} seconds. {_MAY_HAVE_RUN}")
    except http.NoAnswerError as error:
        return _failure(f"mode_b_network:{error}", _MAY_HAVE_RUN)
    except _InvalidResponseError as error:
        return _failure(f"mode_b_invalid_response:{error}", f"See that {url} is a Mode B server. {_MAY_HAVE_RUN}")
    fields = {name: answer[name] for name in _ANSWER_FIELDS if answer.get(name)}
    if answer["ok"]:
        return Outcome(_result(**fields))
    fields.setdefault("error", "mode_b_invalid_response:ok is false, with no error")
    return _failure(advice=f"The server at {url} says that the task failed.", **fields)


def _post(url: str, body: Mapping[str, Any], deadline: Deadline) -> tuple[int, bytes]:
    with http.exchange("POST", f"{url}/dispatch", headers={}, timeout=deadline.left, body=body) as response:
        content = response.read(http.REPLY_LIMIT + 1)
        if len(content) <= http.REPLY_LIMIT and response.length:
            raise http.NoAnswerError("the reply was cut short")
        return response.status, content


def _is_success(status: int) -> bool:
    return 200 <= status < 300


def _status_error(status: int, content: bytes) -> str:
    detail = content.decode("utf-8", "replace")
    if len(detail) > _QUOTED_CHARACTERS:
        detail = f"{detail[:_QUOTED_CHARACTERS]}\N{HORIZONTAL ELLIPSIS}"
    return f"mode_b_{status}:{detail}" if detail else f"mode_b_{status}"


def _parse_answer(content: bytes) -> dict[str, Any]:
    if len(content) > http.REPLY_LIMIT:
        raise _InvalidResponseError(f"body larger than {http.REPLY_LIMIT // MIB} MiB")
    try:
        answer = _returnable(json.loads(content), _DEPTH_LIMIT)
    except (ValueError, RecursionError) as error:
        raise _InvalidResponseError(error) from None
    if not isinstance(answer, dict):
        raise _InvalidResponseError("body not an object")
    if not isinstance(answer.get("ok"), bool):
        raise _InvalidResponseError("ok is neither true nor false")
    for name, kind in _ANSWER_FIELDS.items():
        if answer.get(name) is not None and not isinstance(answer[name], kind):
            raise _InvalidResponseError(f"{name} has the wrong type")
    return answer


def _returnable(value: Any, levels: int) -> Any:
    """Ansible cannot return deep nesting, nor the half of a surrogate pair that is left of a text cut in an emoji."""
    if levels < 0:
        raise ValueError(f"nested deeper than {_DEPTH_LIMIT} levels")
    if isinstance(value, dict):
        return {_returnable(key, levels): _returnable(item, levels - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_returnable(item, levels - 1) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _result(**fields: Any) -> dict[str, Any]:
    return {"changed": True, "output": "", "artifacts": [], "metadata": {}, **fields}


def _failure(error: str, advice: str, **fields: Any) -> Outcome:
    return Outcome(_result(error=error, **fields), failure=f"{error} - {advice}")
