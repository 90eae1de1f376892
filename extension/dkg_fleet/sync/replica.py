"""Bringing one node into line with the store. Any step can be cut short by a kill, and the next pass goes on.

What the node has and the store lacks is taken in, and what the node lacks is sent. The node can only discard a whole
asset, so one that holds deleted text is discarded and filled again from the store.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial

from ..memory import Memory
from ..migration.erasures import kept_by_an_earlier_erase, put_back_earlier_journal
from ..migration.steps import finish_migration
from ..shared.config import DAY_SECONDS
from ..shared.errors import DkgError, NodeUnavailableError
from ..store.intake import Intake
from ..store.places import NOTES_PLACE, TURNS_PLACE
from ..store.replication import Holdings, NodeState, Outbox
from ..store.tables import Tables
from . import writing
from .anchors import EVERY_TRIPLE, anchors_in, count_anchors, expected_anchors
from .backlog import places_of
from .parts import FactsPart, NotesPart, Part, Taking, TurnsPart
from .reading import count
from .sending import Sending

QUIET_SECONDS = 2.0
_MOST_LOOKS = 15
_REQUEST_SECONDS = 120
_SECONDS_BETWEEN_LISTINGS = DAY_SECONDS
_SMALL = 2000
"""Anchors. An asset with more is listed only daily, or if its count is not the expected one."""


class Replica:
    def __init__(self, memory: Memory, key: str) -> None:
        self._memory, self._store, self._key, self.agents = memory, memory.store, key, memory.nodes[key]
        self.node = self.agents[0].node(_REQUEST_SECONDS)
        self._failures: list[DkgError] = []
        places = self._store.read(lambda tables: places_of(memory, key, tables))
        kinds = {TURNS_PLACE: TurnsPart, NOTES_PLACE: NotesPart}
        self._parts = {place: kinds.get(place, FactsPart)(place, self.node, self.agents) for place in places}

    def has_news(self) -> bool:
        """Whether the node has anything that the store has not seen. It writes nothing."""
        return bool(kept_by_an_earlier_erase(self._memory.account)) or not all(
            map(self._is_as_expected, self._parts.values())
        )

    def take_in(self, *, thorough: bool = False) -> list[Part]:
        """Those that could be read, and so may be written to."""
        is_new = not self._store.read(lambda tables: NodeState(tables, self._key).get("is known"))
        if is_new:  # it may lack anything
            self._store.write(self._begin)
        read = [part for part in self._parts.values() if self._attempt(partial(self._take_in, part, thorough))]
        if len(read) == len(self._parts):
            finish_migration(self._memory, self._key)
        return read

    def synchronize(self, *, thorough: bool = False) -> None:
        """`thorough` lists every asset, and tries refused writes again at once. The first failure is raised last."""
        erase = self._store.read(lambda tables: NodeState(tables, self._key).pending_erase)
        self._attempt(lambda: put_back_earlier_journal(self._memory, self.node))
        for part in self._parts.values():
            self._attempt(partial(self._put_back, part))
        parts = [] if self._failures else self.take_in(thorough=thorough or bool(erase))
        is_wiping = bool(erase and erase.what == "all")
        for part in parts:
            # The origins of turns that are still unread are in the notes alone.
            may_rewrite = part.place != NOTES_PLACE or self._parts[TURNS_PLACE] in parts
            if may_rewrite:
                self._attempt(partial(self._drop_stale, part, is_wiping))
        if erase and not self._failures:
            self._store.write(lambda tables: NodeState(tables, self._key).finish_erase(erase))
        owners = self._store.read(partial(self._memory.owners_for, self._key))
        for part in parts:
            sending = Sending(self._store, self.node, part, self.agents[0])
            self._attempt(partial(sending.send_all, owners, retries_now=thorough))
        self.raise_any_failure()

    def raise_any_failure(self) -> None:
        if self._failures:
            raise self._failures[0]

    def _attempt(self, work: Callable[[], None]) -> bool:
        """Trouble with one asset holds up no other."""
        try:
            work()
        except DkgError as error:
            if error.status is None or isinstance(error, NodeUnavailableError):  # the node or the store is out of reach
                raise
            self._failures.append(error)
            return False
        return True

    def _begin(self, tables: Tables) -> None:
        Outbox(tables).add_all()
        NodeState(tables, self._key).set("is known", True)

    def _take_in(self, part: Part, thorough: bool) -> None:
        size, listed_at = self._store.read(
            lambda tables: (len(self._held(part, tables)), NodeState(tables, self._key).get(f"listed {part.place}"))
        )
        is_due = size <= _SMALL or not 0 <= time.time() - (listed_at or 0) < _SECONDS_BETWEEN_LISTINGS
        if thorough or is_due or not self._is_as_expected(part):
            self._compare(part)

    def _is_as_expected(self, part: Part) -> bool:
        expected = self._store.read(lambda tables: expected_anchors(tables, self._key, part.place))
        return count_anchors(self.node, part.place) == expected

    def _compare(self, part: Part) -> None:
        counted, lost = (
            count_anchors(self.node, part.place),
            self._store.read(lambda tables: self._held(part, tables).anchors()),
        )
        had, listed, unknown = len(lost), 0, []
        for quad in part.listing() if counted else ():
            (anchor,), listed = anchors_in(part.place, [quad]), listed + 1
            unknown += [] if anchor in lost else [quad]
            lost.discard(anchor)
        if lost and not counted:  # by a reset, or by a rewrite that was cut short
            self.node.ensure_private_graph(part.asset.graph)
            writing.reopen(self.node, part.asset)
        if lost:
            self._store.write(lambda tables: self._held(part, tables).lose(lost))
        for taking in part.read(unknown) if unknown else ():
            self._store.write(partial(self._take, part, taking))
        surplus = counted - listed
        if had > _SMALL or surplus != self._store.read(
            lambda tables: NodeState(tables, self._key).get(f"surplus {part.place}") or 0
        ):
            self._store.write(partial(self._note_listing, part, surplus))

    def _take(self, part: Part, taking: Taking, tables: Tables) -> None:
        intake = Intake(tables, NodeState(tables, self._key).pending_erase, self._memory.retention)
        taking(intake, self._held(part, tables))

    def _note_listing(self, part: Part, surplus: int, tables: Tables) -> None:
        NodeState(tables, self._key).set(f"surplus {part.place}", surplus)
        NodeState(tables, self._key).set(f"listed {part.place}", time.time())

    def _drop_stale(self, part: Part, is_wiping: bool) -> None:
        has_stale = part.place in self._store.read(lambda tables: NodeState(tables, self._key).stale_counts())
        if not (has_stale or (is_wiping and count(self.node, part.asset, EVERY_TRIPLE))):
            return
        if writing.state_of(self.node, part.asset) in writing.CLOSED_STATES:
            raise DkgError(f"{'/'.join(part.asset)} was sealed or shared, so the node keeps what is in it.", 409)
        # The node's UI takes no lock. So what it adds is taken in too, until it has been quiet for a while.
        for _look in range(_MOST_LOOKS):
            self._compare(part)
            self._save_residue(part, is_wiping)
            if self._is_as_expected(part):
                writing.discard(self.node, part.asset)
                writing.reopen(self.node, part.asset)
                self._store.write(partial(self._lose_all, part))
                self._put_back(part)
                return
            time.sleep(QUIET_SECONDS)
        raise DkgError(f"Something keeps writing to {part.asset.name}, so deleted text is still in it.", 409)

    def _save_residue(self, part: Part, is_wiping: bool) -> None:
        residue = [] if is_wiping else part.residue(self._store.read(lambda tables: self._held(part, tables).stale()))
        self._store.write(lambda tables: self._held(part, tables).set_journal(residue))

    def _lose_all(self, part: Part, tables: Tables) -> None:
        self._held(part, tables).lose(self._held(part, tables).anchors())
        self._note_listing(part, 0, tables)

    def _put_back(self, part: Part) -> None:
        if journal := self._store.read(lambda tables: self._held(part, tables).journal):
            writing.write_all(self.node, part.asset, journal)
            self._store.write(lambda tables: self._held(part, tables).set_journal([]))

    def _held(self, part: Part, tables: Tables) -> Holdings:
        return Holdings(tables, self._key, part.place)
