"""The agents' queues during an erase: turns go on arriving in them, and none leaves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...shared import disk, queue_files
from ...shared.disk import folder_lock
from ...shared.text import Json, as_object, as_text
from ...sync.channel import Channel
from ..dispatch_records import DispatchRecords
from .memories import Memory

Reply = tuple[str, str]

_PATIENCE_SECONDS = 60
_COMPARED_CHARACTERS = 1000


class Queued(NamedTuple):
    path: Path
    agent: str
    queued_at: float
    record: Json
    is_result: bool = False  # of a Mode B task: a copy of a reply, which goes when that turn does

    @property
    def keys(self) -> list[tuple[str, str]]:
        """What the node will call the turn. A queue that a removed agent left may be of either channel."""
        turn = as_object(self.record.get("turn"))
        session, turn_id = as_text(turn.get("sessionId")), as_text(turn.get("turnId"))
        return [(Channel.of(agent).session_prefix + session, turn_id) for agent in ("prime", "hermes") if turn]

    @property
    def text(self) -> str:
        write = as_object(self.record.get("turn") or self.record.get("fact"))
        return " ".join(as_text(write.get(key)) for key in ("userMessage", "assistantReply", "content", "old_text"))

    @property
    def reply(self) -> Reply:
        turn = as_object(self.record.get("turn"))
        return reply_of(as_text(turn.get("sessionId")), as_text(turn.get("assistantReply")))


def reply_of(session: str, text: str) -> Reply:
    """Mode B knows neither a turn's id nor its session's prefix, and does not shorten a long answer."""
    return session.rpartition(":")[2], text.strip()[:_COMPARED_CHARACTERS]


def queued_in(memory: Memory) -> Iterator[Queued]:
    """The writes, and then Mode B's results."""
    owners = {agent.agent_dir: agent.name for agent in memory.agents}
    for folder in memory.queues:
        for path in (*queue_files.waiting(folder), *queue_files.rejected(folder)):
            with suppress(FileNotFoundError):
                yield Queued(path, owners.get(folder.parent, ""), path.stat().st_mtime, disk.read_object(path))
    for agent in memory.agents:
        for path in DispatchRecords(agent).paths():
            with suppress(FileNotFoundError):
                yield Queued(path, agent.name, path.stat().st_mtime, {"turn": _turn_in_result(path)}, is_result=True)


def _turn_in_result(path: Path) -> Json:
    result = as_object(disk.read_object(path).get("result"))
    session = as_object(result.get("metadata")).get("sessionId")
    return {"sessionId": session, "turnId": path.stem, "assistantReply": result.get("output")}


@contextmanager
def locked(folders: Iterable[Path]) -> Iterator[None]:
    """Every sender takes this lock."""
    with ExitStack() as stack:
        for folder in sorted(folders):
            disk.make_folder(folder)
            stack.enter_context(folder_lock(folder, _PATIENCE_SECONDS))
        yield


def remove_erase_markers(folder: Path) -> None:
    for path in folder.glob(f"{queue_files.ERASE_MARKER}*"):
        disk.remove(path)
