"""`dkg-fleet serve`, as setup installs it, with 20 sessions on the daemon's double and 2,000 past transcripts."""

from __future__ import annotations

import argparse
import contextlib
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from dkg_fleet.service import daemon as protocol

from benchmarks.timing import MB, medians
from tests.doubles.model import Model
from tests.doubles.node import DkgNode
from tests.doubles.prime_daemon import PrimeDaemon
from tests.doubles.prime_daemon.run import message_of
from tests.doubles.prime_daemon.session import Session
from tests.doubles.service_manager import ServiceManager
from tests.support.bridge import Bridge
from tests.support.homes import Home, write
from tests.support.prime import run

SESSIONS, PAST_TRANSCRIPTS, ROUNDS = 20, 2000, 51


def idle(service: psutil.Process, daemon: PrimeDaemon, seconds: float) -> None:
    def cpu() -> float:
        return sum(service.cpu_times()[:2])

    used, listings = cpu(), len(daemon.sent("list"))
    time.sleep(seconds)
    print(
        f"Idle for {seconds:g} s: {(cpu() - used) / seconds:.2%} of a core, {service.memory_info().rss / MB:.1f} MB, "
        f"{len(daemon.sent('list')) - listings} listings"
    )


def growth(service: psutil.Process, bridges: list[Bridge], model: Model, requests: int) -> None:
    """One request in ten is a turn, one is refused, and the rest are health probes."""
    for number in range(requests + 1):
        bridge = bridges[number // 10 % len(bridges)]
        if number % 10 == 0:
            assert list(bridge.stream(f"Question {number}"))[-1]["text"]
            model.reset()
        else:
            assert bridge.call("GET", "/other" if number % 10 == 1 else "/health")[0] in (200, 404)
        if number and number % (requests // 5) == 0:
            time.sleep(3)
            held = f"{service.num_fds()} descriptors, {service.num_threads()} threads"
            print(f"After {number:,} requests: {service.memory_info().rss / MB:.1f} MB, {held}")


def first_delta(daemon: PrimeDaemon, session: Session, bridge: Bridge, model: Model, what: str) -> None:
    """Against a client that is attached already, as a terminal is."""

    def direct() -> float:
        with protocol.connect(daemon.socket_path) as connection:
            connection.call("attach", activeSessionId=session.active_id)
            start = time.perf_counter()
            connection.send("prompt", activeSessionId=session.active_id, message="Hello", streamingBehavior="followUp")
            while "text_delta" not in str(connection.receive(5)):
                pass
            return time.perf_counter() - start

    def bridged() -> float:
        start = time.perf_counter()
        frames = bridge.stream("Hello")
        next(frames)
        seconds = time.perf_counter() - start
        list(frames)
        return seconds

    def timed(ask: Callable[[], float]) -> float:
        bridge.wait_until_free()
        model.reset()
        return ask() * 1000

    own, ours = medians(ROUNDS, lambda: timed(direct), lambda: timed(bridged))
    print(f"First delta, {what}: {own:.1f} ms direct, {ours:.1f} ms through the service, {ours - own:.1f} ms added")


def new_sessions(home: Home, daemon: PrimeDaemon) -> None:
    waits = []
    for number in range(10):
        time.sleep(2 + number * 0.05)
        start, session = time.perf_counter(), daemon.open_session()
        Bridge(home, session.id)
        waits.append(time.perf_counter() - start)
        session.stop()
    print(f"A new session's descriptor: median {statistics.median(waits):.2f} s, slowest {max(waits):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--idle-seconds", type=float, default=60)
    parser.add_argument("--requests", type=int, default=10_000)
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home = Home(scratch / "home")
        for number in range(PAST_TRANSCRIPTS):
            write(home.agent_dir / "sessions" / f"{number}.jsonl", "{}\n")
        node = stack.enter_context(DkgNode(home.dkg_home, home.agent_dir))
        model = stack.enter_context(Model())
        daemon = stack.enter_context(PrimeDaemon(home.agent_dir, model))
        manager = stack.enter_context(ServiceManager(scratch / "manager", home.path, runs_programs=True))
        run(home, service="true", environment=manager.environ).succeeded()
        sessions = [daemon.open_session() for _ in range(SESSIONS)]
        bridges = [Bridge(home, session.id, node.token) for session in sessions]
        service = psutil.Process(bridges[0].descriptor["pid"])
        time.sleep(5)

        idle(service, daemon, options.idle_seconds)
        new_sessions(home, daemon)
        first_delta(daemon, sessions[0], bridges[0], model, "a short conversation")
        growth(service, bridges, model, options.requests)
        for index, count in ((1, 250), (2, 2500)):
            sessions[index].messages += [message_of("toolResult", "output " * 280) for _ in range(count)]
            first_delta(daemon, sessions[index], bridges[index], model, f"one of {count * 2000 / MB:g} MB")


if __name__ == "__main__":
    main()
