"""Record tests/fixtures/transcripts again from the real programs.

    PYTHONPATH=extension python -m tests.coding_agents.record

Long texts, which are the programs' own instructions, are left out, and so is all but the first row of a kind that no
reader uses. The paths are those of a developer's machine.
"""

import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.coding_agents import scenes
from tests.doubles.model import Model
from tests.support.coding_agents import PACKAGES
from tests.support.homes import Home, write
from tests.support.transcripts import RECORDED, RECORDED_HOME

_FILES = {"claude": ".claude/projects/**/*.jsonl", "codex": ".codex/sessions/**/*.jsonl", "prime": ".prime/**/*.jsonl"}
_READ = (
    "user",
    "assistant",
    "system",
    "queued_command",
    "session_meta",
    "turn_context",
    "event_msg",
    "session",
    "message",
)
_LONGEST_TEXT = 120


def _shortened(value, key=""):
    if isinstance(value, dict):
        return {name: _shortened(one, name) for name, one in value.items() if name not in ("toolsAdded", "sections")}
    if isinstance(value, list):
        return [_shortened(one, key) for one in value]
    is_ours = key == "command" or (isinstance(value, str) and value.startswith(("<task-", "<command-", "# Context")))
    return "(left out)" if isinstance(value, str) and len(value) > _LONGEST_TEXT and not is_ours else value


def _rows(text):
    seen = set()
    for row in map(json.loads, text.splitlines()):
        if (kind := row.get("attachment", row)["type"]) in _READ:
            yield _shortened(row)
        elif kind not in seen:
            seen.add(kind)
            plain = {name: one for name, one in row.items() if not isinstance(one, (dict, list))}
            yield _shortened(plain)


def _statements(path):
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(":memory:")) as copy:
        for table in ("schema_version", "sessions", "messages"):
            columns = source.execute("SELECT name, type, dflt_value, pk FROM pragma_table_info(?)", [table]).fetchall()
            declared = (
                f"{name} {kind} DEFAULT {default or 'NULL'}{' PRIMARY KEY' * key}"
                for name, kind, default, key in columns
            )
            copy.execute(f"CREATE TABLE {table} ({', '.join(declared)})")
            rows = source.execute(f"SELECT * FROM {table}")
            copy.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
        copy.execute("UPDATE sessions SET system_prompt = NULL, billing_base_url = NULL")
        return "\n".join(copy.iterdump()) + "\n"


def _record(agent, home):
    def moved(text):
        text = re.sub(rf"{re.escape(str(PACKAGES))}/\S*/(claude|codex)\b", r"\1", text)
        for form in (str, lambda path: path.replace("/", "-"), lambda path: re.sub(r"\W|_", "-", path)):
            text = text.replace(form(str(home.path)), form(RECORDED_HOME))
        return text

    with Model() as model:
        turns = scenes.play(agent, home, model)
    if agent == "hermes":
        write(RECORDED / "hermes.sql", moved(_statements(home.path / ".hermes/state.db")))
    for path in home.path.glob(_FILES[agent]) if agent in _FILES else ():
        lines = (json.dumps(row, separators=",:") + "\n" for row in _rows(moved(path.read_text())))
        write(RECORDED / agent / moved(str(path.relative_to(home.path))).partition("/")[2], "".join(lines))
    return turns


def main():
    shutil.rmtree(RECORDED, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        turns = {agent: _record(agent, Home(Path(scratch, agent))) for agent in scenes.AGENTS}
    write(RECORDED / "turns.json", json.dumps(turns, indent=2) + "\n")


if __name__ == "__main__":
    main()
