"""Real pi with a stopwatch on it, in a home whose caches last from one start to the next."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from tests.support.agents import Agent
from tests.support.bridge import Bridge
from tests.support.homes import Home, read_json, write

PROBE = Path(__file__).with_name("agent_probe.ts")
PROMPT = "which database does staging use?"


class LastingHome(Home):
    @classmethod
    def make(cls, path: Path, extensions: list[Path]) -> LastingHome:
        home = cls(path)
        write(home.settings, {"extensions": list(map(str, extensions)), "compaction": {"enabled": False}})
        (path / "tmp").mkdir()
        return home

    @property
    def transpile_cache(self) -> Path:
        return self.path / "tmp" / "jiti"

    def environ(self, **extra: str) -> dict[str, str]:
        return super().environ(**extra | {"TMPDIR": str(self.path / "tmp")})


class Pi(Agent):
    def __enter__(self) -> Pi:
        launched = time.perf_counter()
        super().__enter__()
        self.start_ms = 1000 * (self.wait_for_event("response")["at"] - launched)
        return self

    def bridge(self) -> Bridge:
        return Bridge(self.home, self.session_id, read_json(self.home.config)["bridge_token"])

    @contextlib.contextmanager
    def turn(self) -> Iterator[float]:
        """Gives the time of its start, and ends when pi is at rest again."""
        self.call("get_state")  # Also a rest, in which the last turn is stored.
        self.events.clear()
        yield time.perf_counter()
        self.wait_for_event("agent_settled")

    def typed_turn(self) -> float:
        """The milliseconds to its first text."""
        with self.turn() as began:
            self.prompt(PROMPT)
        deltas = (each for each in self.events if each.get("assistantMessageEvent", {}).get("type") == "text_delta")
        return 1000 * (next(deltas)["at"] - began)

    def streamed_turn(self) -> float:
        """The milliseconds to its first text, over a new connection."""
        bridge = self.bridge()
        with self.turn() as began:
            frames = [(frame["type"], time.perf_counter()) for frame in bridge.stream(PROMPT)]
        return 1000 * (next(at for kind, at in frames if kind == "delta") - began)

    def census(self) -> dict[str, int]:
        """Needs PROBE among the extensions."""
        self.events.clear()
        self.prompt("/census")
        counts: dict[str, Any] = json.loads(self.wait_for_event("extension_ui_request", method="notify")["message"])
        return {"descriptors": psutil.Process(self.process.pid).num_fds(), **counts}

    def _read(self) -> None:
        with self.process.stdout as lines:
            for line in lines:
                self.events.append({"at": time.perf_counter(), **json.loads(line)})
