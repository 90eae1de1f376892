"""Transcripts written as Prime Agent writes them, and the two modules as the tests call them."""

import json
import os
import shutil
from datetime import UTC, datetime

from tests.support.homes import FIXTURES, write
from tests.support.modules import run_module
from tests.support.workers import await_worker

PERSIST = "/api/prime-agent-channel/persist-turn"
DAY = 86400
NEW_YEAR = datetime(2026, 1, 1, tzinfo=UTC).timestamp()


class Session:
    """Each entry comes a second after the last, as the child of `leaf`. `day` counts from 1 January 2026."""

    def __init__(self, session_id, *, day=0, **header):
        self.id, self.clock, self.leaf = session_id, NEW_YEAR + day * DAY, None
        defaults = {"version": 3, "id": session_id, "timestamp": self._stamp(), "cwd": "/work/app", "rlmDepth": 0}
        self.lines = [{"type": "session", **defaults, **header}]

    def add(self, kind, **fields):
        self.clock += 1
        entry_id = f"{self.id}-{len(self.lines)}"
        self.lines.append({"type": kind, "id": entry_id, "parentId": self.leaf, "timestamp": self._stamp(), **fields})
        self.leaf = entry_id
        return self

    def say(self, role, text, **fields):
        message = {"role": role, "content": [{"type": "text", "text": text}], "timestamp": int(self.clock * 1000)}
        return self.add("message", message=message | fields)

    def answer(self, text, stop_reason="stop", model="mock-1"):
        return self.say("assistant", text, stopReason=stop_reason, model=model)

    def turn(self, prompt, answer="Done."):
        return self.say("user", prompt).answer(answer)

    def edit(self, path, new="new line", old="old line"):
        return self.say("toolResult", "Edited", details={"diffs": [{"path": path, "oldStr": old, "newStr": new}]})

    def task(self, text):
        return self.add("custom_message", customType="agent_message", details={"message": text})

    def fork(self, session_id, *, day):
        fork = Session(session_id, day=day, parentSession=f"/moved/since/{self.id}.jsonl")
        fork.lines += self.lines[1:]
        fork.leaf = self.leaf
        return fork

    def save(self, folder, name=None):
        """A line that is a string is written as it is."""
        text = "".join(line if isinstance(line, str) else json.dumps(line) + "\n" for line in self.lines)
        path = write(folder / f"{name or self.id}.jsonl", text)
        os.utime(path, (self.clock, self.clock))
        return path

    def _stamp(self):
        return datetime.fromtimestamp(self.clock, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def copy_fixtures(home):
    shutil.copytree(FIXTURES / "prime-transcripts", home.agent_dir, dirs_exist_ok=True, copy_function=shutil.copyfile)


def spoil_unnoticed(path):
    """Overwrite all but the header, keeping the size and the time. Whoever reads the file then warns."""
    status, (header, rest) = path.stat(), path.read_bytes().split(b"\n", 1)
    path.write_bytes(header + b"\n" + b"?" * len(rest))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def info(home, **arguments):
    return run_module("prime_transcripts_info", home, **arguments)


def ids(home, **arguments):
    result = info(home, **arguments).succeeded()
    assert not result.warnings
    return [transcript["id"] for transcript in result["transcripts"]]


def history(home, **arguments):
    """When it returns, a node that works has the turns."""
    result = run_module("prime_history", home, **arguments)
    await_worker(home)
    return result


def counts(result):
    return result["imported"], result["already_present"]


def import_once(home, node, **arguments):
    """The counts, having shown that check mode predicts them, and that a second run sends and writes nothing."""
    await_worker(home)
    before, turns = home.snapshot(), len(node.turns)
    predicted = history(home, check=True, **arguments).succeeded()
    assert (home.snapshot(), len(node.turns)) == (before, turns)

    result = history(home, **arguments).succeeded()
    assert counts(result) == counts(predicted)
    assert result["imported"] == len(node.turns) - turns
    assert result["changed"] == predicted["changed"]

    after, held = home.snapshot(), node.held()
    assert counts(history(home, **arguments).succeeded()) == (0, sum(counts(result)))
    assert (home.snapshot(), node.held()) == (after, held)
    return counts(result)


def stored(node):
    return [(turn.session_id.rpartition(":")[2], turn.user) for turn in node.turns]
