"""Who is to be in a team, from the inventory, from the nodes that answered, and from the curator's record."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ...module_utils._shared import clock
from ...module_utils._shared.config import DAY_SECONDS
from .addresses import best_multiaddr, neighbours
from .inventory import Team
from .progress import Json, Progress, is_on


@dataclass(frozen=True)
class Roster:
    """Of a team whose curator has been read."""

    progress: Progress
    team: Team
    curator: str
    others: list[str]

    def member(self, node: str) -> Json:
        """As dkg_context_graph takes it."""
        read = self.progress.read[node]
        multiaddr = best_multiaddr(read["multiaddrs"], read["peer_id"], self.progress.nodes[node]["address"])
        return {"name": node, "address": read["address"], "peer_id": read["peer_id"], "multiaddr": multiaddr}

    @cached_property
    def wanted(self) -> list[Json]:
        """The curator, then the members in the order of their admission. A host that gave no answer has not left."""
        recorded, leavers = self._recorded, self.progress.leavers
        if leavers is not None:
            gone = {self.progress.read[node]["address"] for node in leavers if node in self.progress.read}
            staying = (one for one in recorded if one["address"] not in gone and one["name"] not in leavers)
            return [one for one in recorded if one["name"] == self.curator] + [
                one for one in staying if one["name"] != self.curator
            ]
        answered = {one["address"]: one for one in map(self.member, reversed(self._answered))}
        away = {one["address"]: kept for one in recorded if (kept := self._if_only_away(one))}
        order = (self.member(node)["address"] for node in self._answered)
        addresses = dict.fromkeys([next(order), *(one["address"] for one in recorded), *order])
        return [one for address in addresses if (one := answered.get(address) or away.get(address))]

    def peers(self) -> dict[str, list[str]]:
        """For each node, whom it dials when it starts."""
        return {
            one["name"]: [peer["multiaddr"] for peer in neighbours(self.wanted, place) if peer.get("multiaddr")]
            for place, one in enumerate(self.wanted)
        }

    @property
    def _recorded(self) -> list[Json]:
        by_team = self.progress.read[self.curator]["recorded"]
        earlier = by_team.get(self.team.moved_from, ()) if self.progress.leavers is None else ()
        return [*earlier, *by_team[self.team.graph]]

    def _if_only_away(self, recorded: Json) -> Json | None:
        """A dynamic inventory may leave a host out for a while."""
        if recorded["name"] not in self.progress.read and is_on(recorded["name"], self._silent_hosts):
            return {**recorded, "missing_since": None}
        if is_on(recorded["name"], self._inventory):
            return None
        now = clock.now()
        since = recorded.get("missing_since") or clock.iso_stamp(now)
        is_in_grace = max(0, now.timestamp() - (clock.unix_seconds(since) or 0)) < self.team.grace_days * DAY_SECONDS
        return {**recorded, "missing_since": since} if is_in_grace else None

    @cached_property
    def _inventory(self) -> set[str]:
        return set(self.progress.inventory)

    @cached_property
    def _answered(self) -> list[str]:
        return [node for node in (self.curator, *self.others) if node in self.progress.read]

    @cached_property
    def _silent_hosts(self) -> set[str]:
        return {self.progress.nodes[node]["host"] for node in self.others if node not in self.progress.read}
