"""One session of the daemon: its queue, its files, and who hears its events."""

import contextlib
import json
import os
import threading
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from .run import Run, message_of

PROTOCOL = {"name": "prime-agent.daemon", "version": 7}


class RefusedError(Exception):
    pass


class _Prompt(NamedTuple):
    message: dict
    text: str
    lane: str
    answer: Callable


class Session:
    def __init__(self, daemon, *, terminals=1, depth=0, cwd="/home/dev/project"):
        self.daemon, self.terminals, self.depth, self.cwd = daemon, terminals, depth, str(cwd)
        self.active_id = uuid.uuid4().hex[:12]
        self.worker_pid = os.getppid()  # alive, and not the pid of a service that runs in this process
        self.state = "ready"
        self.follow_up_mode = "one-at-a-time"
        self.is_quota_parked = self.is_streaming = False
        self.refusal = None  # of every prompt, as after a rejected key
        self.may_retry = threading.Event()
        self.may_retry.set()
        self.attached = set()
        self.lock = threading.RLock()
        self.run = None
        self._queue, self._running = [], []
        self._is_suspended = self._was_streaming = False
        self._dropped = None
        self._sequence = 0
        self._begin_transcript()

    @property
    def is_busy(self):
        return bool(self.run or self._queue)

    def type(self, text, behavior="followUp"):
        self.submit(text, behavior)

    def submit(self, text, behavior, answer=lambda **_: None):
        with self.lock:
            if self.refusal:
                raise RefusedError(self.refusal)
            if not behavior and not self.daemon.is_rust and self.run:
                raise RefusedError(
                    "Agent is already processing. Specify streamingBehavior ('steer' or 'followUp') "
                    "to queue the message."
                )
            if not behavior and not self.daemon.is_rust and self._is_suspended:
                raise RefusedError("Cannot admit a session action while queued session input is suspended.")
            if text.startswith("/compact"):
                self.add(message_of("custom", text, customType="session_slash_command"))
                self.emit("compaction_start", reason="manual")
                self.emit("compaction_end", reason="manual")
                answer()
                return
            message = message_of("user", text if self.daemon.is_rust else [{"type": "text", "text": text}])
            self._enqueue(_Prompt(message, text, behavior or "followUp", answer))

    def finish_background_cell(self):
        notice = message_of("custom", "The cell has finished.", customType="async_background_cell")
        with self.lock:
            self._enqueue(_Prompt(notice, notice["content"], "followUp", lambda **_: None))

    def interrupt(self):
        with self.lock:
            self._is_suspended = True
            if self.run:
                self.run.aborted.set()

    def withdraw(self, index, text):
        with self.lock:
            if self._texts("followUp")[index : index + 1] != [text]:
                return False
            prompt = [one for one in self._queue if one.lane == "followUp"][index]
            self._queue.remove(prompt)
            self._announce_queue()
            prompt.answer(error="Queued prompt was deleted before delivery.")
            return True

    def rename(self, name):
        self.name = name
        self.record({"type": "session_info", "name": name})
        self.emit("session_info_changed", name=name)

    def renew(self):
        with self.lock:
            self._begin_transcript()
            self.write_worker_file()
            if not self.daemon.is_rust:
                self._tell({"type": "session_replaced", "messages": []})

    def kill(self):
        with self.lock:
            self._end("failed")
            for prompt in [*self._running, *self._queue]:
                prompt.answer(error="Daemon worker socket closed")

    def stop(self):
        with self.lock:
            self._tell({"type": "session_closed", "reason": "killed"})
            self._end("stopped")
            self._worker_file.unlink()

    def drop_events(self):
        """As for a client whose socket is full. Answers to commands still arrive."""
        self._dropped = []

    def resync(self, *, overtakes=False):
        """A snapshot comes from the worker by another way than its events, which it may overtake."""
        with self.lock:
            dropped, self._dropped = self._dropped, None
            self._tell({"type": "session_resynced", "snapshot": self.snapshot()})
            for client, frame in dropped if overtakes else []:
                client.send(frame)

    def row(self):
        with self.lock:
            return {
                "activity": "working",
                "isSessionActive": self.is_busy,
                "isStreaming": self.is_streaming or self._was_streaming,
                "lastActivityAt": self.active_at,
                "rlmDepth": self.depth,
                "activeSessionId": self.active_id,
                "sessionId": self.id,
                "sessionFile": str(self.transcript),
                "cwd": self.cwd,
                "attachedClients": self.terminals + len(self.attached),
                "sessionActions": self._actions(),
                "workerState": self.state,
                "workerPid": self.worker_pid,
                **({"sessionName": self.name} if self.name else {}),
                **({"isQuotaParked": True} if self.is_quota_parked else {}),
            }

    def snapshot(self):
        return {"summary": self.row(), "messages": list(self.messages), "lastEventSequence": self._sequence}

    def write_worker_file(self):
        content = {"supervisorSocketPath": self.daemon.socket_path, "lifecycle": self.state, "rootSessionId": self.id}
        self._worker_file.parent.mkdir(parents=True, exist_ok=True)
        temporary = self._worker_file.with_suffix(".tmp")
        temporary.write_text(json.dumps(content))
        temporary.replace(self._worker_file)

    def emit(self, kind, **fields):
        self._tell({"type": "session_event", "event": {"type": kind, **fields}})

    def add(self, message, *, has_started=False):
        with self.lock:
            if self.state != "ready":
                return
            if not has_started:
                self.emit("message_start", message=message)
            self.messages.append(message)
            self.active_at = _now()
            if message["role"] == "custom":
                self.record(
                    {"type": "custom_message", "customType": message["customType"], "content": message["content"]}
                )
            else:
                self.record({"type": "message", "message": message})
            self.emit("message_end", message=message)

    def record(self, entry):
        entry = {**entry, "id": uuid.uuid4().hex[:8], "parentId": self.leaf, "timestamp": _now()}
        self.leaf = entry["id"]
        with self.transcript.open("a") as stream:
            print(json.dumps(entry), file=stream)

    def is_steered(self):
        return bool(self._texts("steer"))

    @property
    def _worker_file(self):
        return (
            self.daemon.agent_dir / "daemon-workers" / self.daemon.socket_path.split("/")[-2] / f"{self.active_id}.json"
        )

    def _begin_transcript(self):
        self.id, self.name, self.messages, self.leaf, self.active_at = str(uuid.uuid4()), None, [], None, _now()
        self.transcript = self.daemon.agent_dir / "sessions" / f"{self.id}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        header = {"type": "session", "version": 3, "id": self.id, "timestamp": _now(), "cwd": self.cwd}
        self.transcript.write_text(json.dumps({**header, "rlmDepth": self.depth}) + "\n")

    def _enqueue(self, prompt):
        self._is_suspended = False
        self._queue.append(prompt)
        if self.run:
            self._announce_queue()
        else:
            self._start_next()

    def _start_next(self):
        self._queue.sort(key=lambda prompt: prompt.lane != "steer")
        count = len(self._queue) if self.follow_up_mode == "all" else 1
        self._running, self._queue = self._queue[:count], self._queue[count:]
        self.run = Run(self, [prompt.message for prompt in self._running])
        self._announce_queue()
        threading.Thread(target=self._work, daemon=True).start()

    def _work(self):
        error = self.run.complete()
        with self.lock:
            if self.state != "ready":
                return
            finished, self._running, self.run = self._running, [], None
            for prompt in finished:
                prompt.answer(error=error if self.daemon.is_rust else None)
            if self._queue and not self._is_suspended:
                self._start_next()

    def _end(self, state):
        self.state = state
        self._was_streaming = self.is_streaming  # a dead worker's row stays as it was
        self.attached.clear()
        if self.run:
            self.run.aborted.set()
        with contextlib.suppress(OSError):
            self.write_worker_file()

    def _texts(self, lane):
        return [prompt.text for prompt in self._queue if prompt.lane == lane]

    def _actions(self):
        return {"queuedCount": len(self._queue), "steering": self._texts("steer"), "followUps": self._texts("followUp")}

    def _announce_queue(self):
        self.emit("session_action_update", actions=self._actions())

    def _tell(self, frame):
        with self.lock:
            self._sequence += 3 if self.daemon.is_rust else 1
            frame = {**frame, "activeSessionId": self.active_id, "meta": {"sequence": self._sequence}}
            for client in list(self.attached):
                if self._dropped is None:
                    client.send(frame)
                else:
                    self._dropped.append((client, frame))


def _now():
    return datetime.fromtimestamp(time.time(), UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
