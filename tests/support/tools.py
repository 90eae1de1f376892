"""The tools under the skill's names, without its event loop: `Tools(home.config).memory("add", "A fact")`.

A pass of the worker is made around each use of memory, unless `is_offline` is set.
"""

import contextlib
import json
import time

from dkg_fleet.capture.remember import remember_turn
from dkg_fleet.capture.turns import Turn
from dkg_fleet.cli.table import run_typed
from dkg_fleet.cli.verb import Caller
from dkg_fleet.memory import Memory
from dkg_fleet.recall.audience import Audience
from dkg_fleet.settings import Connection, Settings
from dkg_fleet.shared import rdf
from dkg_fleet.shared.paths import AccountPaths
from dkg_fleet.store.database import store_of
from dkg_fleet.store.entries import short_id
from dkg_fleet.sync.passes import run_pass
from dkg_fleet.tools.table import TOOLS

from tests.support.homes import read_json, write

TRIPLE = {"subject": "urn:service:ledger", "predicate": "http://schema.org/name", "object": "Ledger"}


class Tools:
    def __init__(self, config, **session):
        self.config, self.session, self.is_offline = config, session, False

    def __getattr__(self, name):
        tool = TOOLS.get(name) or TOOLS.get(f"dkg_{name}")
        if not tool:
            raise AttributeError(name)
        names = [parameter.name for parameter in tool.parameters]

        def call(*given, **named):
            with contextlib.nullcontext() if tool.needs_node else self._in_step():
                return tool.call(self.settings, dict(zip(names, given, strict=False), **named))

        return call

    @property
    def settings(self):
        return Settings.load(self.config, "prime_adapter", **self.session)

    def configure(self, **keys):
        write(self.config, (read_json(self.config) if self.config.exists() else {}) | keys)
        return self

    def sync(self, **options):
        return sync(self.settings, **options)

    def say(self, prompt, reply="Noted.", **fields):
        with self._in_step():
            return say(self.settings, prompt, reply, **fields)

    def recall(self, prompt):
        with self._in_step():
            return recall(self.settings, prompt)

    def found(self, query, **arguments):
        return [hit["snippet"] for hit in self.memory_search(query, **arguments)["hits"]]

    def typed(self, text, confirm=None):
        """The answer to `/dkg TEXT`."""
        own = self.settings
        connection = Connection(own.role, own.path, own.state_path)
        with self._in_step():
            return run_typed(Caller("dkg-fleet", own.account, own.cwd, [connection], confirm, own), text)

    def listed(self, verb="list"):
        return json.loads(self.typed(f"{verb} --json"))["items"]

    @contextlib.contextmanager
    def _in_step(self):
        self.is_offline or self.sync()
        yield
        self.is_offline or self.sync()


def sync(settings, thorough=True):
    """One pass of the worker. Returns its failures."""
    return run_pass(Memory.of(settings.account, settings), thorough=thorough)


def recall(settings, prompt):
    """The items of a new session's block, less what names them. An exchange has the keys of its last turn."""
    items = items_in(Audience(settings, "").at_prompt(prompt).block)
    left_out = ("id", "date", "by", "note", "talk")
    return [{key: one[key] for key in one if key not in left_out} | one.get("talk", [{}])[-1] for one in items]


def items_in(block):
    return [json.loads(line) for line in block.splitlines() if line.startswith("{")]


def say(settings, prompt, reply="Noted.", session_id="s", turn_id=None, **fields):
    """Whether the turn may be stored."""
    turn_id = turn_id or short_id(f"{prompt} {settings.cwd}")
    return remember_turn(settings, Turn(session_id, turn_id, prompt, reply, **fields))


def stored_turns(home):
    """Oldest first."""
    return store_of(AccountPaths(home.path)).read(lambda tables: list(tables.newest("turn", "turns")))[::-1]


def notes_in(home, prefix):
    return store_of(AccountPaths(home.path)).read(lambda tables: tables.notes(prefix))


def holds(folder, word):
    """Whether `grep -ri` would find it."""
    return any(word.lower().encode() in path.read_bytes().lower() for path in folder.rglob("*") if path.is_file())


def store_turn(node, user, agent, session="earlier", **fields):
    turn = {"sessionId": session, "userMessage": user, "assistantReply": agent, **fields}
    assert node.call("POST", "/api/prime-agent-channel/persist-turn", turn)[0] == 200
    time.sleep(0.002)  # turns of one millisecond have no order, and a turn ranks with its neighbours


def upstream_fact(target, text):
    subject = f"urn:hermes:research:{target}"
    return {"subject": subject, "predicate": "urn:hermes:content", "object": rdf.literal(f"[{target}]\n{text}")}


def store_quads(node, quads):
    """Straight into the memory asset, as another program would."""
    node.call("POST", "/api/context-graph/create", {"id": "agent-context", "name": "Agent Context", "accessPolicy": 1})
    body = {"contextGraphId": "agent-context", "quads": quads}
    assert node.call("POST", "/api/knowledge-assets/memory/wm/write", body)[0] == 200
