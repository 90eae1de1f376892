"""The gateway's own API, as the front uses it."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from http.client import HTTPResponse

from dkg_runtime.disk import read_object
from dkg_runtime.node import http
from dkg_runtime.text import Json

from ..profile import Profile
from .task import RefusalError, Task

_PROBE_SECONDS = 0.4  # Prismer gives its first probe half a second
_READ_SECONDS = 5
_USAGE = {"input_tokens": "prompt_tokens", "output_tokens": "completion_tokens", "total_tokens": "total_tokens"}
_FAULTS = (http.NoAnswerError, ValueError)


@dataclass(frozen=True)
class Gateway:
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
