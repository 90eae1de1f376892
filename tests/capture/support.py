"""An account whose agents have past sessions, and use no node."""

import itertools
import json
import time

from dkg_fleet.cli.table import run_typed
from dkg_fleet.cli.verb import Caller
from dkg_fleet.settings import Connection, connections_of
from dkg_fleet.shared.paths import AccountPaths

from tests.support.homes import write
from tests.support.tools import stored_turns
from tests.support.transcripts import ROWS, HermesRows

FOLDERS = {"claude": ".claude", "codex": ".codex", "hermes": ".hermes", "prime": ".prime/agent"}
PAST = (time.time() // 3600 - 48) * 3600  # On the hour, two days ago.


class Past:
    def __init__(self, home):
        self.home, self.account = home, AccountPaths(home.path)
        ticks = itertools.count()
        self.clock = lambda: PAST + next(ticks)
        for agent in FOLDERS:
            self.configure(agent)

    def configure(self, agent, **keys):
        folder = self.home.path / FOLDERS[agent]
        state = folder / f".dkg-adapter-{'prime-agent' if agent == 'prime' else agent}"
        config = write((folder if agent == "hermes" else state) / "dkg.json", {"use_node": False, **keys})
        files = Connection(
            f"{agent}_adapter", config, write(state / "setup-state.json", {}), "default" * (agent == "hermes")
        )
        write(self.account.connections / f"{agent}.json", files.stored(self.home.path))

    def session(self, agent, cwd=None, **more):
        if agent == "hermes":
            return HermesRows(self.home.path / ".hermes", clock=self.clock, cwd=str(cwd or self.home.path), **more)
        return ROWS[agent].new(self.home, cwd, **{"clock": self.clock, **more})

    def run(self, words):
        return run_typed(Caller("dkg-fleet", self.account, self.home.path, connections_of(self.account)), words)

    def imported(self):
        """All that memory then has."""
        self.said = self.run("import --history --yes")
        return [(turn.text, turn.reply) for turn in stored_turns(self.home)]

    def shown(self):
        self.imported()
        return [json.loads(self.run(f"show {turn.id} --json"))["items"][0] for turn in stored_turns(self.home)]
