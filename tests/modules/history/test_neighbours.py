"""Other tools keep servers in the same settings.json, and files in the same folders."""

import json

import pytest

from tests.doubles.model import Model
from tests.modules.history.sessions import copy_fixtures, history, info
from tests.support import prime
from tests.support.agents import run_once
from tests.support.homes import read_json, without_store, write
from tests.support.tools import stored_turns

SERVERS = '"mcpServers": {"notes":   {"command": "notes", "args": ["mcp", "\\u00e9"], "timeout": 1e3}}'
LATE_SERVER = '"later": {"command": "later"}, '
EXTENSION = """export default (pi) =>
  pi.on("before_agent_start", (event) => ({ systemPrompt: `${event.systemPrompt} NAME is here.` }));
"""
FILES = {
    "extensions/dropped.ts": "dropped",
    "extensions/packaged/index.ts": "packaged",
    "listed.ts": "listed",
}


@pytest.fixture
def lifecycle(home, node):
    """Stops after each of our steps, having checked the neighbours' bytes."""
    write(home.settings, f'{{\n\t"extensions": ["listed.ts"],\n\t{SERVERS}\n}}')
    for path, name in FILES.items():
        write(home.agent_dir / path, EXTENSION.replace("NAME", name), 0o640)
    write(home.agent_dir / "skills/notes/SKILL.md", "---\nname: notes\ndescription: Notes.\n---\n")
    copy_fixtures(home)
    theirs = {path: entry for path, entry in home.snapshot().items() if not path.endswith("settings.json")}

    def upgrade():
        home.make_older_release()
        return prime.run(home)

    steps = {
        "install": lambda: prime.run(home),
        "list": lambda: info(home, search="timeout"),
        "import": lambda: history(home),
        "health": lambda: prime.health(home, prune=True, require=["idle"]),
        "upgrade": upgrade,
        "disconnect": lambda: prime.run(home, state="disconnected"),
        "reconnect": lambda: prime.run(home),
        "remove": lambda: prime.run(home, state="absent"),
    }

    def walk():
        for name, step in steps.items():
            step().succeeded()
            assert theirs.items() <= home.snapshot().items(), name
            assert SERVERS in home.settings.read_text().replace(LATE_SERVER, ""), name
            assert read_json(home.settings)["extensions"][0] == "listed.ts"
            yield name

    return walk()


def test_the_lifecycle_leaves_every_byte(home, lifecycle):
    before = home.snapshot()
    assert list(lifecycle)[-1] == "remove"
    # The developer's log, which has the import, outlives a removal as the store does.
    log = home.path / ".config/dkg-fleet/log.jsonl"
    assert read_json(log)["action"] == "import"
    log.unlink()
    log.parent.rmdir()
    log.parent.parent.rmdir()
    assert prime.without_backups(without_store(home)) == before


def test_a_neighbour_that_arrives_after_us_stays_too(home, lifecycle):
    def add_server(text):
        return text.replace('"mcpServers": {', '"mcpServers": {' + LATE_SERVER)

    expected = add_server(home.settings.read_text())
    for step in lifecycle:
        if step == "install":
            write(home.settings, add_server(home.settings.read_text()))
            late = write(home.agent_dir / "extensions/later.ts", EXTENSION)
    assert (home.settings.read_text(), late.read_text()) == (expected, EXTENSION)


@pytest.mark.slow
def test_their_extensions_work_beside_ours_and_after_it(home, node, lifecycle):
    with Model() as model:
        for step in (step for step in lifecycle if step in ("install", "disconnect", "remove")):
            done = run_once(home, model.url, f"After {step}")
            assert done.returncode == 0, done.stderr
            request = json.dumps(model.requests[-1].body)
            assert all(f"{name} is here." in request for name in FILES.values()), step
    assert "After install" in [turn.text for turn in stored_turns(home)]
