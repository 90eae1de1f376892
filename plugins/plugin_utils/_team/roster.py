"""Who is to be in a team, from the inventory, from the nodes that answered, and from the curator's record."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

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
        recorded, leavers = self._recorded(self.team.graph), self.progress.leavers
        if leavers is not None:
            gone = {self.progress.read[node]["address"] for node in leavers if node in self.progress.read}
            return [
                one
                for one in recorded
                if one["address"] in self._listed - gone and (one["name"] not in leavers or one["name"] == self.curator)
            ]
        answered = {one["address"]: one for one in map(self.member, reversed(self._answered))}
        asleep = {one["address"]: one for one in recorded if self._is_asleep(one)}
        order = (self.member(node)["address"] for node in self._answered)
        addresses = dict.fromkeys([next(order), *(one["address"] for one in recorded), *order])
        return [one for address in addresses if (one := answered.get(address) or asleep.get(address))]

    @cached_property
    def barred(self) -> set[str]:
        """The addresses that were removed in an earlier run."""
        return {one["address"] for one in self._recorded(self.team.graph) if self._listed} - self._listed

    def peers(self) -> dict[str, list[str]]:
        """For each node, whom it dials when it starts."""
        team = [one for one in self.wanted if one["address"] not in self.barred]
        return {
            one["name"]: [peer["multiaddr"] for peer in neighbours(team, place) if peer.get("multiaddr")]
            for place, one in enumerate(team)
        }

    def left_behind(self) -> list[str] | None:
        """The authors in the old graph who do not move. None while a sleeping host could be any of them."""
        old = str(self.team.moved_from)
        recorded = [*self._recorded(old), *self._recorded(self.team.graph)]
        if self._silent_hosts and not self._recorded(old):
            return None
        moving = {one.get("peer_id") for one in (*self.wanted, *filter(self._is_asleep, recorded))}
        return [peer for peer in self.progress.read[self.curator]["authors"][old] if peer not in moving]

    def _recorded(self, graph: str) -> list[Json]:
        return list(self.progress.read[self.curator]["recorded"][graph])

    def _is_asleep(self, recorded: Json) -> bool:
        return recorded["name"] not in self.progress.read and is_on(recorded["name"], self._silent_hosts)

    @cached_property
    def _listed(self) -> set[str]:
        return set(self.progress.read[self.curator]["listed"][self.team.graph])

    @cached_property
    def _answered(self) -> list[str]:
        return [node for node in (self.curator, *self.others) if node in self.progress.read]

    @cached_property
    def _silent_hosts(self) -> set[str]:
        return {self.progress.nodes[node]["host"] for node in self.others if node not in self.progress.read}
