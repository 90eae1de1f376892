"""Made-up transcripts in the forms of the recordings in tests/fixtures/transcripts."""

import json
import sqlite3
import time
import uuid
from contextlib import closing

from dkg_fleet.store.entries import stamp

from tests.support.homes import FIXTURES, write

RECORDED = FIXTURES / "transcripts"
RECORDED_HOME = "/home/dev"


class _Rows:
    def __init__(self, path, cwd, session_id=None, clock=time.time):
        self.path, self.cwd, self.session_id, self.clock = path, str(cwd), session_id or str(uuid.uuid4()), clock
        self.turn_id = None
        write(path, "")

    def add(self, kind, **fields):
        with self.path.open("a") as rows:
            print(json.dumps({"type": kind, "timestamp": stamp(self.clock()), **fields}, separators=",:"), file=rows)
        return self

    def turn(self, prompt, reply="Done."):
        return self.prompt(prompt).answer(reply).stop()


class ClaudeRows(_Rows):
    @classmethod
    def new(cls, home, cwd=None, **more):
        name = str(uuid.uuid4())
        return cls(home.path / ".claude/projects/project" / f"{name}.jsonl", cwd or home.path, name, **more)

    def add(self, kind, **fields):
        common = {"uuid": str(uuid.uuid4()), "sessionId": self.session_id, "cwd": self.cwd, "version": "2.1.358"}
        return super().add(kind, **{**common, **fields})

    def prompt(self, text, turn_id=None, **fields):
        self.turn_id = turn_id or str(uuid.uuid4())
        return self.user(text, turnPromptId=self.turn_id, **fields)

    def user(self, content, **fields):
        return self.add("user", **{"promptId": self.turn_id, "message": {"role": "user", "content": content}, **fields})

    def answer(self, text):
        return self._say({"type": "text", "text": text})

    def call(self, tool, given, output="", *, is_error=False, **result):
        self.call_id = f"toolu_{uuid.uuid4().hex}"
        self._say({"type": "tool_use", "id": self.call_id, "name": tool, "input": given})
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": output, "is_error": is_error}
        return self.user([block], toolUseResult=result)

    def run(self, command, code=0, output=""):
        return self.call("Bash", {"command": command}, f"Exit code {code}\n" * bool(code) + output, is_error=bool(code))

    def change(self, path):
        return self.call("Write", {"file_path": str(path), "content": "The content"})

    def stop(self):
        return self.add("system", subtype="stop_hook_summary")

    def _say(self, block):
        return self.add("assistant", message={"id": uuid.uuid4().hex, "role": "assistant", "content": [block]})


class CodexRows(_Rows):
    @classmethod
    def new(cls, home, cwd=None, source="cli", **more):
        name = str(uuid.uuid4())
        rows = cls(home.path / ".codex/sessions/2026/01/02" / f"rollout-{name}.jsonl", cwd or home.path, name, **more)
        return rows.add(
            "session_meta", payload={"id": name, "cwd": rows.cwd, "cli_version": "0.177.3", "source": source}
        )

    def event(self, kind, **fields):
        return self.add("event_msg", payload={"type": kind, "turn_id": self.turn_id, **fields})

    def item(self, kind, **fields):
        return self.event("item_completed", item={"type": kind, **fields})

    def start(self, turn_id=None):
        self.turn_id = turn_id or str(uuid.uuid4())
        return self.event("task_started").add("turn_context", payload={"cwd": self.cwd})

    def prompt(self, text, turn_id=None):
        return self.start(turn_id).item("UserMessage", content=[{"type": "text", "text": text}])

    def answer(self, text):
        self.item("AgentMessage", content=[{"type": "Text", "text": text}])
        return self.add("response_item", payload={"type": "message", "role": "assistant"})

    def run(self, command, code=0, output=""):
        return self.item(
            "CommandExecution", command=["/bin/bash", "-lc", command], exit_code=code, aggregated_output=output
        )

    def change(self, path):
        return self.item("FileChange", changes={str(path): {"content": "The content"}}, status="completed")

    def stop(self):
        return self.event("task_complete")


ROWS = {"claude": ClaudeRows, "codex": CodexRows}


class HermesRows:
    """One session in a profile's database."""

    def __init__(self, folder, session_id=None, clock=time.time, **columns):
        self.path, self.session_id, self.clock = folder / "state.db", session_id or uuid.uuid4().hex, clock
        if not self.path.exists():
            load_hermes(folder, rows=False)
        self._insert("sessions", **{"id": self.session_id, "source": "cli", "started_at": clock(), **columns})

    def add(self, role, content, **columns):
        columns = {"session_id": self.session_id, "timestamp": self.clock(), **columns}
        return self._insert("messages", role=role, content=content, **columns)

    def turn(self, prompt, reply="Done."):
        return self.add("user", prompt).add("assistant", reply, finish_reason="stop")

    def call(self, tool, arguments, result):
        call = {"id": uuid.uuid4().hex, "function": {"name": tool, "arguments": json.dumps(arguments)}}
        self.add("assistant", "", tool_calls=json.dumps([call]), finish_reason="tool_calls")
        return self.add("tool", json.dumps(result), tool_call_id=call["id"])

    def execute(self, query, *values):
        with closing(sqlite3.connect(self.path)) as database, database:
            database.execute(query, values)
        return self

    def _insert(self, table, **columns):
        query = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self.execute(query, *columns.values())


def load_hermes(folder, *, rows=True):
    statements = (RECORDED / "hermes.sql").read_text()
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "state.db")) as database:
        database.executescript(statements + ("" if rows else "DELETE FROM messages; DELETE FROM sessions;"))
