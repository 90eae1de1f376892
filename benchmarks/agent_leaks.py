"""What a session of pi holds on to after many requests or reloads, with the extension and without."""

from __future__ import annotations

import time
from collections.abc import Callable

from benchmarks.agent_pi import PROBE, PROMPT, LastingHome, Pi
from tests.doubles.model import Model
from tests.support.bridge import Bridge
from tests.support.workers import await_worker

# Compiled code moves the heap by some hundreds of kilobytes, and we add about one a turn to the session's history.
ALLOWED = {"descriptors": 0, "sockets": 0, "timers": 0, "kilobytes": 1000}
SETTLE_SECONDS = 6  # pi keeps an idle connection to the model for four

Work = Callable[[Pi, int], None]


def typed_turns(pi: Pi, requests: int) -> None:
    """The turns that `bridge_requests` makes."""
    for _ in range(requests // 40 * 3):
        pi.typed_turn()


def bridge_requests(pi: Pi, requests: int) -> None:
    """Of every forty, three are turns: streamed, sent, and left by the caller. The rest are probes and refusals."""
    bridge = pi.bridge()
    stranger = Bridge(pi.home, pi.session_id, "wrong")
    for _ in range(requests // 40):
        pi.streamed_turn()
        with pi.turn():
            assert bridge.send(PROMPT)[0] == 200
        with pi.turn():
            frames = bridge.stream(PROMPT)
            next(frames)
            frames.close()
        answers = [bridge.health() for _ in range(25)]
        for _ in range(4):
            answers += [stranger.send(PROMPT), bridge.send(" "), bridge.send(PROMPT, sessionId="another")]
        assert [status for status, _ in answers] == [200] * 25 + [401, 400, 409] * 4


def reloads(pi: Pi, count: int) -> None:
    for _ in range(count):
        pi.prompt("/again")
        pi.typed_turn()


def growth(home: LastingHome, model: Model, work: Work, count: int) -> dict[str, int]:
    """From the end of a warm-up, which is a fifth as long."""
    with Pi(home, model.url, "--extension", str(PROBE)):
        pass  # Fills the transpile cache, or the transpiler would be in the count.
    with Pi(home, model.url, "--extension", str(PROBE)) as pi:
        counts = []
        for amount in (count // 5, count):
            work(pi, amount)
            await_worker(home)
            time.sleep(SETTLE_SECONDS)
            counts.append(pi.census())
            model.reset()
    return {name: counts[1][name] - counts[0][name] for name in ALLOWED}


def report_leaks(bare: LastingHome, ours: LastingHome, model: Model, requests: int, reload_count: int) -> bool:
    print("\n| Growth, without / with the extension |", " | ".join(ALLOWED), "| No leak |\n|---|---|---|---|---|---|")
    met = []
    for name, count, their_work, our_work in (
        ("requests", requests, typed_turns, bridge_requests),
        ("reloads, each with a turn", reload_count, reloads, reloads),
    ):
        without, with_ours = growth(bare, model, their_work, count), growth(ours, model, our_work, count)
        met.append(all(with_ours[key] - max(without[key], 0) <= most for key, most in ALLOWED.items()))
        cells = " | ".join(f"{without[key]} / {with_ours[key]}" for key in ALLOWED)
        print(f"| {count:,} {name} | {cells} | {met[-1]} |")
    return all(met)
