"""One dispatch: what was asked, and the two forms of its result."""

from __future__ import annotations

import contextlib
import hashlib
import json
import math
import re
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.client import HTTPResponse
from pathlib import Path

from ...capture.consent import may_store_turn
from ...choices import Choices
from ...shared import http
from ...shared.disk import read_object
from ...shared.errors import DkgError
from ...shared.paths import working_directory
from ...shared.text import Json, as_object
from ...store.database import store_of
from ...store.dispatch_records import DispatchRecords
from ..profile import Profile

_LONGEST_RUN_SECONDS = 3600


_PROBE_SECONDS = 0.4  # Prismer gives its first probe half a second
_READ_SECONDS = 5
_USAGE = {"input_tokens": "prompt_tokens", "output_tokens": "completion_tokens", "total_tokens": "total_tokens"}
_FAULTS = (http.NoAnswerError, ValueError)


MOST_IN_FLIGHT = 4
_READY_SECONDS = 5


class RefusalError(Exception):
    """The task did not start, and may be sent again."""

    def __init__(self, status: int, code: str) -> None:
        super().__init__(code)
        self.status = status


@dataclass(frozen=True)
class Task:
    task_id: str
    prompt: str
    echoes: Json  # what the result repeats of the request
    ends_at: float  # on the monotonic clock

    @classmethod
    def parse(cls, content: bytes) -> Task:
        try:
            body = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise RefusalError(400, f"invalid_json:{error}") from None
        if not isinstance(body, dict):
            raise RefusalError(400, "body_not_object")
        for key in ("taskId", "prompt"):
            if not (isinstance(body.get(key), str) and body[key].strip()):
                raise RefusalError(400, f"missing_{key}")
        echoes = {key: body[key] for key in ("capability", "stepIdx", "deadlineAt") if body.get(key) is not None}
        step = echoes.get("stepIdx", 0)
        if isinstance(step, bool) or not isinstance(step, int):
            raise RefusalError(400, "invalid_stepIdx")
        deadline = echoes.get("deadlineAt", math.inf)
        if "deadlineAt" in echoes and not (type(deadline) in (int, float) and 0 <= deadline < 2**63):
            raise RefusalError(400, "invalid_deadlineAt")
        seconds = min(deadline / 1000 - time.time(), _LONGEST_RUN_SECONDS)
        return cls(body["taskId"], body["prompt"], echoes, time.monotonic() + seconds)

    @property
    def seconds_left(self) -> float:
        return max(self.ends_at - time.monotonic(), 0)

    @property
    def session_id(self) -> str:
        """Hermes makes a file name of it."""
        is_plain = re.fullmatch("[A-Za-z0-9_-]{1,128}", self.task_id)
        return f"dispatch-{self.task_id}" if is_plain else f"dispatch.{_digest(self.task_id)}"

    @property
    def key(self) -> str:
        return _digest([self.task_id, self.echoes.get("stepIdx")])

    @property
    def prompt_digest(self) -> str:
        return _digest(self.prompt)

    def succeeded(self, output: str, usage: Json) -> Json:
        metadata = {"sessionId": self.session_id, "completed": True, **usage, **self.echoes}
        return {"ok": True, "output": output, "artifacts": [], "metadata": metadata}

    def failed(self, cause: str) -> Json:
        return {**failure(cause), "metadata": {"sessionId": self.session_id, "completed": False, **self.echoes}}


def failure(cause: str) -> Json:
    return {"ok": False, "error": f"hermes_agent_error:{cause}"}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class GatewayApi:
    profile: Profile
    url: str
    key: str = field(repr=False)

    def trouble(self, seconds: float = _PROBE_SECONDS) -> str | None:
        """Why a task could not run now."""
        platforms = read_object(self.profile.home / "gateway_state.json").get("platforms", {})
        if platforms.get("api_server", {}).get("state") != "connected":  # so the port may be anybody's
            return "api_server_not_running"
        try:
            with self._exchange("GET", "/health/detailed", seconds) as response:
                if response.status != 200:
                    return f"gateway_http_{response.status}"
                details = json.load(response)
        except _FAULTS:
            return "gateway_unreachable"
        if details.get("gateway_state") != "running":
            return f"gateway_{details.get('gateway_state')}"
        checks = details.get("readiness", {}).get("checks", {})
        return next(
            (f"{name}_not_ready" for name in ("config", "model") if checks.get(name, {}).get("status", "ok") != "ok"),
            None,
        )

    def run(self, task: Task) -> Json:
        """Streamed, because Hermes interrupts a turn only when its stream is hung up on."""
        body = {"messages": [{"role": "user", "content": task.prompt}], "stream": True}
        session = {"X-Hermes-Session-Id": task.session_id}
        with contextlib.suppress(*_FAULTS):
            with self._exchange("POST", "/v1/chat/completions", task.seconds_left, body, session) as response:
                if response.status != 200:
                    raise RefusalError(429 if response.status == 429 else 503, f"gateway_http_{response.status}")
                text, last = _read_stream(response)
            if last:
                return self._result(task, text, last)
        return task.failed("gateway_connection_lost" if task.seconds_left else "deadline_exceeded")

    def has_run(self, task: Task, output: str | None, mask: Callable[[str], str]) -> bool:
        """Whether the task's session holds its prompt and, if there is one, this answer, which may be masked."""
        if trouble := self.trouble(_READ_SECONDS):
            raise RefusalError(503, trouble)
        try:
            messages = self._messages(task)
        except _FAULTS:
            raise RefusalError(503, "gateway_unreachable") from None
        prompt = ""
        for message in messages:
            text = str(message.get("content") or "").strip()
            prompt = text if message.get("role") == "user" else prompt
            if prompt == task.prompt.strip() and (output is None or output.strip() in (text, mask(text))):
                return True
        return False

    def _result(self, task: Task, text: str, last: Json) -> Json:
        # A failed model call is HTTP 200 too.
        reason, verdict = last["choices"][0]["finish_reason"], last.get("hermes", {})
        if reason != "stop" or verdict.get("failed"):
            return task.failed(verdict.get("error") or reason)
        usage = {ours: last.get("usage", {}).get(theirs, 0) for ours, theirs in _USAGE.items()}
        return task.succeeded(text or self._last_answer(task), usage)

    def _last_answer(self, task: Task) -> str:
        """A model that cannot stream leaves the stream without text."""
        last = (self._messages(task) or [{}])[-1]
        return str(last.get("content") or "") if last.get("role") == "assistant" else ""

    def _messages(self, task: Task) -> list[Json]:
        with self._exchange("GET", f"/api/sessions/{task.session_id}/messages", _READ_SECONDS) as response:
            return list(json.load(response).get("data") or [])

    def _exchange(
        self, method: str, path: str, seconds: float, body: Json | None = None, headers: Json | None = None
    ) -> contextlib.AbstractContextManager[HTTPResponse]:
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        content = json.dumps(body).encode() if body else None
        return http.exchange(method, self.url + path, headers=headers, timeout=seconds, body=content)


def _read_stream(response: HTTPResponse) -> tuple[str, Json | None]:
    """The text after the last tool call, and the closing chunk if it came."""
    parts: list[str] = []
    for line in response:
        if line.startswith(b"event: hermes.tool.progress"):
            parts.clear()
        elif line.startswith(b"data: {"):
            chunk = json.loads(line.removeprefix(b"data: "))
            for choice in chunk.get("choices", ()):
                parts.append(choice.get("delta", {}).get("content") or "")
                if choice.get("finish_reason"):
                    return "".join(parts).strip(), chunk
    return "", None


class Dispatcher:
    def __init__(
        self, profile: Profile, gateway: GatewayApi, task_folder: Callable[[], Path] = working_directory
    ) -> None:
        self._profile, self._gateway, self._task_folder = profile, gateway, task_folder
        self._changed = threading.Condition()
        self._in_flight = 0
        self._running: set[str] = set()

    def trouble(self) -> str | None:
        return "too_many_tasks" if self._in_flight >= MOST_IN_FLIGHT else self._gateway.trouble()

    def dispatch(self, task: Task) -> Json:
        with self._turn_of(task) as is_our_turn:
            if not is_our_turn:
                return task.failed("deadline_exceeded")
            settings, asked_at = self._profile.settings(), time.time()
            records = DispatchRecords(settings, store_of(settings.account))
            records.expire()
            name, started = self._record_of(task, records), {"promptDigest": task.prompt_digest}
            if record := records.get(name):
                result = record.get("result") or task.failed("interrupted")
                return {**result, "metadata": {**result.get("metadata", {}), "replayed": True}}
            if not task.seconds_left:
                return task.failed("deadline_exceeded")
            if trouble := self._gateway.trouble(_READY_SECONDS):
                raise RefusalError(503, trouble)
            # On disk first: a task that the gateway died under has run, though nobody knows how far.
            records.put(name, started)
            try:
                result = self._gateway.run(task)
            except RefusalError:
                records.cancel(name)
                raise
            kept = result if self._may_store(asked_at) else task.failed("result_not_kept")
            with contextlib.suppress(DkgError):  # the caller still gets the answer, and a repeat gets `interrupted`
                records.put(name, {**started, "result": kept})
            return result

    def _may_store(self, asked_at: float) -> bool:
        """A result is half of a turn, so it needs the same consent."""
        with contextlib.suppress(DkgError):
            settings = self._profile.settings(cwd=self._task_folder())
            return may_store_turn(settings, Choices.read(settings.account), asked_at, time.time())
        return False

    def _record_of(self, task: Task, records: DispatchRecords) -> str:
        """A step's first prompt has the name that release 1.0.0 gave it. That release did not note the prompt."""
        first, own = task.key, f"{task.key}-{task.prompt_digest}"
        if records.get(own):
            return own
        if not (record := records.get(first)):
            return first
        if "promptDigest" in record:
            return first if record["promptDigest"] == task.prompt_digest else own
        output = as_object(record.get("result")).get("output")
        return first if self._gateway.has_run(task, output, records.mask) else own

    @contextlib.contextmanager
    def _turn_of(self, task: Task) -> Iterator[bool]:
        """False if the deadline came while an earlier step, or an earlier try of this one, was still running."""
        with self._changed:
            if self._in_flight >= MOST_IN_FLIGHT:
                raise RefusalError(429, "too_many_tasks")
            self._in_flight += 1
            is_our_turn = self._changed.wait_for(lambda: task.task_id not in self._running, task.seconds_left)
            self._running.add(task.task_id)
        try:
            yield is_our_turn
        finally:
            with self._changed:
                self._in_flight -= 1
                if is_our_turn:
                    self._running.remove(task.task_id)
                self._changed.notify_all()
