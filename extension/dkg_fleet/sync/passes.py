"""One pass over all that is to be done off a prompt's path. The worker makes them, and so do `sync` and an erase."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial

from ..capture.known_secrets import known_secrets
from ..capture.masking import masked
from ..capture.watch import expire_watches
from ..memory import Memory
from ..migration.erasures import put_back_earlier_journal
from ..migration.steps import has_unread, migrate, needs_migration
from ..shared import earlier_files
from ..shared.client import Node
from ..shared.config import DAY_SECONDS
from ..shared.environment import SHARING
from ..shared.errors import DkgError, NodeUnavailableError
from ..store.database import BusyError, Store
from ..store.dispatch_records import expire_results
from ..store.entries import TURN
from ..store.erasing import RETENTION, erase_from_store
from ..store.recollections import expire_recollections
from ..store.replication import NodeState, note_route
from ..store.tables import Tables
from ..tools import guards
from .backlog import TROUBLE
from .documents import documents_of
from .mirror import catch_up
from .probe import require_answer
from .replica import Replica
from .team.exchange import synchronize

_UPKEEP = "upkeep"
_PATIENCE_SECONDS = 20


def run_pass(memory: Memory, *, thorough: bool = False, patience: float = _PATIENCE_SECONDS) -> list[DkgError]:
    """What went wrong with each node that is still behind. `patience` is for a pass of another process."""
    keep_up(memory)
    failures = []
    with _only_pass(memory, patience):
        for key in memory.nodes:
            failure = _synchronize(memory, key, thorough)
            trouble = masked(str(failure), known_secrets(memory.nodes[key][0])) if failure else ""
            memory.store.write(partial(_note_trouble, key, trouble))
            failures += [failure] if failure else []
    memory.store.scrub()
    return failures


@contextmanager
def gathered(memory: Memory, *, check_mode: bool) -> Iterator[Memory]:
    """As `gather` leaves it. In check mode that is a copy."""
    if not check_mode:
        yield gather(memory)
        return
    memory = replace(memory, store=Store(memory.account.store, is_read_only=True))
    if not (needs_migration(memory) or any(_has_news(memory, key) for key in memory.nodes)):
        yield memory
        return
    with memory.store.scratch_copy() as copy:
        yield gather(replace(memory, store=copy), is_dry=True)


def gather(memory: Memory, *, is_dry: bool = False) -> Memory:
    """Take in what an earlier release and the nodes that answer have. A store that has it all is not written to."""
    migrate(memory)
    gaps = []
    for key in (key for key in memory.nodes if _has_news(memory, key)):
        try:
            with _only_pass(memory, _PATIENCE_SECONDS):
                replica = Replica(memory, key)
                if not is_dry:
                    put_back_earlier_journal(memory, replica.node)
                replica.take_in()
                replica.raise_any_failure()
        except DkgError as error:
            gaps.append(f"The node has entries that could not be taken in. {error}")
    return replace(memory, gaps=gaps)


def keep_up(memory: Memory) -> None:
    """What the store needs, with or without a node. Most of it is done once a day, or when retention_days changes."""
    store, retention = memory.store, {agent.name: agent.retention_days for agent in memory.agents}
    today = [int(time.time() // DAY_SECONDS), retention]
    if store.read(lambda tables: tables.note(_UPKEEP)) != today:
        store.verify()
        migrate(memory)
        if memory.retention:
            erase_from_store(memory, memory.retention, RETENTION)
        store.write(lambda tables: tables.set_note(_UPKEEP, today))
    elif any(earlier_files.queued(folder.parent) for folder in memory.state_dirs) or has_unread(store):
        migrate(memory)  # a session of an earlier release is still running
    store.write(partial(_tidy, memory))
    store.scrub()
    with suppress(DkgError):  # it needs much room, only saves time, and is tried again
        store.write(lambda tables: tables.merge_index_if_grown(TURN))


def _tidy(memory: Memory, tables: Tables) -> None:
    for agent in memory.agents:
        note_route(tables, agent)
    expire_results(tables, memory.agents)
    expire_watches(tables)
    expire_recollections(tables)


def _synchronize(memory: Memory, key: str, thorough: bool) -> DkgError | None:
    agents, failures = memory.nodes[key], list[DkgError]()
    try:
        require_answer(agents[0])
        replica = Replica(memory, key)
    except DkgError as error:
        return error
    jobs = _copies(memory, key, replica.node, thorough=thorough)
    jobs.insert(0, partial(replica.synchronize, thorough=thorough))
    for job in jobs:
        try:
            job()
        except DkgError as error:
            failures.append(error)
            if error.status is None or isinstance(error, NodeUnavailableError):
                break
        except (LookupError, ValueError, TypeError) as error:
            failures.append(DkgError(f"The node's answer was unexpected: {error!r:.200}."))
    return next(iter(failures), None)


def _copies(memory: Memory, key: str, node: Node, *, thorough: bool) -> list[Callable[[], None]]:
    """A team is reached through one node, since two may differ for a while, and by an agent that may share there."""
    members = ((team, agent) for agents in memory.nodes.values() for agent in agents for team in agent.team_graphs)
    agent_of = dict(sorted(members, key=lambda pair: not guards.refusal(SHARING, pair[1], pair[0])))
    graphs = dict.fromkeys(agent.context_graph for agent in memory.nodes[key])
    sources = (source for graph in graphs for source in documents_of(key, graph).values())
    return [
        *(
            partial(synchronize, one, node, team, thorough=thorough)
            for team, one in agent_of.items()
            if one.node_key == key
        ),
        *(partial(catch_up, memory.store, node, source, thorough=thorough) for source in sources),
    ]


def _has_news(memory: Memory, key: str) -> bool:
    with suppress(DkgError):
        require_answer(memory.nodes[key][0])
        return Replica(memory, key).has_news()
    return False


def _note_trouble(key: str, trouble: str, tables: Tables) -> None:
    NodeState(tables, key).set(TROUBLE, trouble or None)


@contextmanager
def _only_pass(memory: Memory, seconds: float) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(memory.store.files.lock("replica", seconds))
        except DkgError:
            raise BusyError("The worker is still busy with the node, and goes on in the background.") from None
        yield
