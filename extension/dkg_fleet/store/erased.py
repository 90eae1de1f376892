"""What an erase leaves for every writer to heed: what must not come back, and whether it is still at work."""

from __future__ import annotations

import hashlib
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..shared import disk
from ..shared.disk import folder_lock
from ..shared.errors import DkgError, NodeUnavailableError
from ..shared.ownership import FORMAT_VERSION
from ..shared.paths import AccountPaths

EVERY_AGENT = "*"
PROMPT_ID = re.compile(r"\d+-[0-9a-f]{16}")
"""Such an id names one turn in any session, forks included. Any other may recur."""

_FILE_NAME = "erased.json"
_STORING_SECONDS = 5  # from the end of a turn until the node has dated it
_PATIENCE_SECONDS = 8


@dataclass
class Erased:
    """schemas/erased.schema.json. It holds times and digests of ids, and nothing that was said."""

    before: dict[str, float] = field(default_factory=dict)  # by agent, in Unix seconds
    digests: set[str] = field(default_factory=set)
    moments: set[float] = field(default_factory=set)

    @classmethod
    def read(cls, account: AccountPaths) -> Erased:
        path = account.config / _FILE_NAME
        content = disk.read(path, 64 * disk.MIB)
        if content is None:
            return cls()
        stored = disk.load_object(content) or {}
        with suppress(KeyError, TypeError, ValueError, AttributeError):
            before = {agent: float(moment) for agent, moment in stored["before"].items()}
            if stored["formatVersion"] == FORMAT_VERSION:
                return cls(before, set(stored["digests"]), set(map(float, stored["moments"])))
        raise DkgError(f"{path} is damaged or from a newer release, so no turn is stored. Mend it, or delete it.")

    def save(self, account: AccountPaths) -> None:
        lists = {"digests": sorted(self.digests), "moments": sorted(self.moments)}
        disk.write_object(
            account.config / _FILE_NAME, {"formatVersion": FORMAT_VERSION, "before": self.before, **lists}
        )

    def add_cutoffs(self, cutoffs: Mapping[str, float]) -> None:
        self.before.update({agent: max(moment, self.before.get(agent, moment)) for agent, moment in cutoffs.items()})

    def add_turn(self, session: str, turn_id: str, date: float | None) -> None:
        self.digests.add(_digest_of_turn(session, turn_id))
        if date and not PROMPT_ID.fullmatch(turn_id):
            self.moments.add(date)

    def add_fact(self, subject: str) -> None:
        self.digests.add(_digest(subject))

    def has_turn(self, session: str, turn_id: str) -> bool:
        """`session` is the node's name for it."""
        return bool(self.digests) and _digest_of_turn(session, turn_id) in self.digests

    def has_fact(self, subject: str) -> bool:
        return _digest(subject) in self.digests

    def has_time(self, agent: str, ended_at: float) -> bool:
        return ended_at < cutoff_for(agent, self.before)

    def may_have_been_stored_as(self, asked_at: float, ended_at: float) -> bool:
        """A transcript may not know the id that the node's UI gave a turn, so then the time has to tell."""
        return any(asked_at <= moment <= ended_at + _STORING_SECONDS for moment in self.moments)


def cutoff_for(agent: str, cutoffs: Mapping[str, float]) -> float:
    return max(cutoffs.get(agent, -math.inf), cutoffs.get(EVERY_AGENT, -math.inf))


def journals_folder(account: AccountPaths) -> Path:
    """Not among our own files, which go with the last agent: it may hold the only copy of what is to be kept."""
    return account.config / "erasing"


def unfinished_erase(account: AccountPaths) -> str | None:
    if not disk.names_in(journals_folder(account)):
        return None
    return (
        f"An erase is not finished, so a part of memory may be only in {journals_folder(account)}. "
        f"If none is running, `{account.typed_command} erase` finishes it."
    )


@contextmanager
def between_erases(account: AccountPaths) -> Iterator[None]:
    """For work that reads the node and relies on what it saw. An erase locks the home exclusively."""
    with ExitStack() as stack:
        try:
            with suppress(OSError):  # a home that is missing or cannot be locked, where no erase runs either
                stack.enter_context(folder_lock(account.home, _PATIENCE_SECONDS, shared=True))
        except DkgError:
            raise NodeUnavailableError("An erase or a setup is running in this account. Try again soon.") from None
        if unfinished := unfinished_erase(account):
            raise NodeUnavailableError(unfinished)
        yield


def _digest_of_turn(session: str, turn_id: str) -> str:
    return _digest(turn_id if PROMPT_ID.fullmatch(turn_id) else f"{session} {turn_id}")


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
