"""The service's main loop. It follows setup, so connecting or removing an agent needs no restart."""

from __future__ import annotations

import itertools
import logging
import os
import signal
import threading
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from dkg_runtime.account_paths import AccountPaths
from dkg_runtime.connections import Connection, connections_of
from dkg_runtime.service_files import ServiceFiles

from .agent import ServedAgent
from .relay import Limits
from .upkeep import Upkeep

_SETUP_TICKS = 4


def run(account: AccountPaths, release: Path) -> None:
    """Until a signal. When any agent's setup replaces `release`, the folder of this code, the new one takes over."""
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.INFO)
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        # From a thread: the interrupted code may be holding the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    if not any(map(_is_ordered, connections_of(account))):
        logging.info("No Prime Agent is set up for the service, so it only sends queued turns and keeps the index.")
    serve(account, release, stop, Limits())
    if not stop.is_set() and account.command.exists():
        os.execv(account.command, [str(account.command), "serve"])


def serve(account: AccountPaths, release: Path, stop: threading.Event, limits: Limits) -> None:
    served: dict[Connection, tuple[ServedAgent, ExitStack]] = {}
    with closing(Upkeep(account.home)) as upkeep, ExitStack() as at_exit:
        for tick in itertools.count():
            if tick % _SETUP_TICKS == 0:
                connections = connections_of(account)
                upkeep.tick(connections)
                ordered = set(filter(_is_ordered, connections))
                for connection in served.keys() - ordered:
                    served.pop(connection)[1].close()
                for connection in ordered - served.keys():
                    held = at_exit.enter_context(ExitStack())
                    agent = held.enter_context(ServedAgent(connection, account.home, release.name, limits).running())
                    served[connection] = agent, held
            for connection, (agent, _held) in served.items():
                agent.tick(partial(upkeep.send, connection))
            if stop.wait(limits.tick) or not release.exists():
                return


def _is_ordered(connection: Connection) -> bool:
    files = ServiceFiles(connection.state.parent)
    return files.order.exists() and files.sessions.is_dir()
