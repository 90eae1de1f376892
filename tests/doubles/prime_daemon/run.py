"""What a session does with a prompt: model requests, tool calls and retries, and the events that tell of them."""

import contextlib
import itertools
import json
import os
import signal
import subprocess
import sys
import threading
import time

from tests.doubles.model import Request

_RETRIES = 2
_stamps = threading.Lock()
_last_stamp = 0


def message_of(role, content, **fields):
    global _last_stamp
    with _stamps:  # no two real messages share a millisecond, since a request lies between them
        _last_stamp = max(_last_stamp + 1, time.time_ns() // 1_000_000)
        return {"role": role, "content": content, **fields, "timestamp": _last_stamp}


class Run:
    def __init__(self, session, prompts):
        self.aborted = threading.Event()
        self._session, self._prompts = session, prompts
        self._is_rust = session.daemon.is_rust
        self._attempt = 0

    def complete(self):
        """The error that it ended with, if any."""
        session = self._session
        for self._attempt in itertools.count():
            error = self._run(self._prompts if self._attempt == 0 else [])
            if self.aborted.is_set():
                return "Request was aborted"
            if self._is_rust and error and error.startswith("429"):
                session.is_quota_parked = True
                return error
            if not error or self._attempt == _RETRIES:
                break
            session.emit("auto_retry_start", attempt=self._attempt + 1, errorMessage=error)
            session.may_retry.wait()
            if self._is_rust:
                session.add(message_of("custom", error, customType="provider_retry_outcome"))
        if error:
            session.emit("auto_retry_end", success=False, finalError=error)
        return error

    def _run(self, prompts):
        session = self._session
        session.is_streaming = True
        session.emit("agent_start")
        while True:
            session.emit("turn_start")
            for prompt in prompts:
                session.add(prompt)
            prompts = []
            reason, error = self._take_turn()
            if reason != "toolUse" or self.aborted.is_set() or session.is_steered():
                break
        session.is_streaming = False
        session.emit("agent_end", **({"aborted": True} if self._is_rust and self.aborted.is_set() else {}))
        return error

    def _take_turn(self):
        session = self._session
        roles = {"toolResult": "tool", "custom": "user"}
        messages = [
            {"role": roles.get(one["role"], one["role"]), "content": one["content"]} for one in session.messages
        ]
        answer = session.daemon.model.answer(Request({"messages": messages, "tools": ["ipython"]}))
        if answer.status == 200:
            message = self._stream(answer)
        else:
            error = f"{answer.status} {answer.error}"
            if self._is_rust:
                session.emit("turn_end", error=error)
                return "error", error
            session.emit("message_start", message=message_of("assistant", [], stopReason="error", errorMessage=error))
            advice = "\n\nRun /login to update credentials." if answer.status == 401 else ""
            message = message_of("assistant", [], stopReason="error", errorMessage=error + advice)
        session.add(message, has_started=True)
        if self._attempt and message["stopReason"] == "stop":
            session.emit("auto_retry_end", success=True)
        if message["stopReason"] == "toolUse":
            self._call_tool(*answer.tool)
        session.emit("turn_end", message=message)
        return message["stopReason"], message.get("errorMessage")

    def _stream(self, answer):
        self._session.emit("message_start", message=message_of("assistant", [], stopReason="stop"))
        if answer.thinking:
            self._update("thinking_delta", delta=answer.thinking)
        if answer.text and not self._is_rust:
            self._update("text_start")
        step = 64 if self._is_rust else 8
        for start in range(0, len(answer.text), step):
            self._update("text_delta", delta=answer.text[start : start + step])
        if answer.tool:
            self._update("toolcall_start")
            self._update("toolcall_delta", delta=json.dumps(answer.tool[1]))
        answer.reached.set()
        while answer.hold and not self.aborted.is_set() and not answer.released.wait(0.005):
            pass
        content = [{"type": "text", "text": answer.text}] if answer.text else []
        if self.aborted.is_set():
            return message_of("assistant", content, stopReason="aborted", errorMessage="Request was aborted")
        if answer.error:
            return message_of("assistant", content, stopReason="error", errorMessage=answer.error)
        if answer.text and not self._is_rust:
            self._update("text_end")
        if answer.tool:
            self._update("toolcall_end")
            content.append({"type": "toolCall", "name": answer.tool[0], "arguments": answer.tool[1]})
        return message_of("assistant", content, stopReason="toolUse" if answer.tool else "stop")

    def _update(self, kind, **fields):
        self._session.emit("message_update", assistantMessageEvent={"type": kind, **fields})

    def _call_tool(self, name, arguments):
        self._session.emit("tool_execution_start", toolName=name, args=arguments)
        text = self._session.daemon.run_tool(arguments, self.aborted)
        result = [{"type": "text", "text": "Request was aborted" if self.aborted.is_set() else text}]
        self._session.emit("tool_execution_end", toolName=name, isError=self.aborted.is_set())
        self._session.add(message_of("toolResult", result, isError=self.aborted.is_set()))


def run_tool(arguments, aborted):
    """A cell of Python or a shell command, for real."""
    command = [sys.executable, "-uc", arguments["code"]] if "code" in arguments else ["sh", "-c", arguments["command"]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        while not aborted.is_set():
            with contextlib.suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=0.01)[0]
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return ""
