"""One dispatch: what was asked, and the two forms of its result."""

from __future__ import annotations

import hashlib
import json
import math
import re
import time
from dataclasses import dataclass

from dkg_runtime.text import Json

_LONGEST_RUN_SECONDS = 3600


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
