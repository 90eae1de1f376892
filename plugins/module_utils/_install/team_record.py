"""What a node's home remembers of its teams: schemas/node-teams.schema.json.

The node knows its members only by address. This says whose each is, so that a host that sleeps is not taken for one
that left.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .._engine import file_steps
from .._engine.steps import Step
from .._runtime import disk
from .._runtime.errors import DkgError

RECORD_NAME = "dkg-fleet-teams.json"

_FORMAT_VERSION = 1


class Member(NamedTuple):
    name: str
    address: str
    peer_id: str | None = None
    multiaddr: str | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Member:
        """The node takes an address in another letter case for another member, so ours are all in lower case."""
        address = given["address"].lower()
        return cls(given.get("name") or address, address, given.get("peer_id"), given.get("multiaddr"))

    def as_json(self) -> dict[str, str]:
        return {key: value for key, value in self._asdict().items() if value}


@dataclass(frozen=True)
class TeamRecord:
    path: Path
    # On the curator, all whom it ever admitted, in that order. On a member, the curator's list at the last run.
    members: Mapping[str, list[Member]] = field(default_factory=dict)
    peers: list[str] = field(default_factory=list)  # our entries in the config's bootstrapPeers
    adopted_into: list[str] = field(default_factory=list)  # graphs that have had their leavers' facts

    @classmethod
    def observe(cls, dkg_home: Path) -> TeamRecord:
        path = dkg_home / RECORD_NAME
        content = disk.read(path)
        if content is None:
            return cls(path)
        stored = disk.load_object(content) or {}
        try:
            if stored["formatVersion"] != _FORMAT_VERSION:
                raise DkgError(f"{path} is from a later release of dkg.fleet. Use that release.")
            members = {graph: list(map(Member.of, listed)) for graph, listed in stored["members"].items()}
            return cls(path, members, list(stored["peers"]), list(stored["adoptedInto"]))
        except (AttributeError, KeyError, TypeError):
            raise DkgError(f"{path} is damaged. Delete it, and run dkg.fleet.team to write it anew.") from None

    def with_members(self, graph: str, members: Iterable[Member] | None) -> TeamRecord:
        """None forgets the graph."""
        others = {name: listed for name, listed in self.members.items() if name != graph}
        return replace(self, members=others if members is None else {**others, graph: list(members)})

    def steps_to(self, wanted: TeamRecord) -> Iterator[Step]:
        if wanted == self:
            return
        if not (wanted.members or wanted.peers):
            yield file_steps.remove(self.path)
            return
        members = {graph: [member.as_json() for member in listed] for graph, listed in wanted.members.items()}
        stored = {"members": members, "peers": wanted.peers, "adoptedInto": wanted.adopted_into}
        content = disk.dump_json({"formatVersion": _FORMAT_VERSION, **stored})
        yield Step(f"write {self.path}", [partial(disk.write, self.path, content)])
