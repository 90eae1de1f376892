"""A node's teams: what its home remembers of them, how the node sees them, and the health check `team`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from .._shared import disk
from .._shared.address import NodeAccess
from .._shared.client import Node, part_of
from .._shared.errors import DkgError, Fault, NodeUnavailableError
from .._shared.team_graphs import GRAPHS, RECORD_NAME, curator_of, current_graph, listed_graphs
from .._shared.text import Json
from . import file_steps
from .checks import Check, Skipped
from .engine import Step
from .probes import Deadline, Probe

_FORMAT_VERSION = 1

TEAM_CHECK = "team"
RUN_TEAM = "Run the dkg.fleet.team playbook while the curator is online."

_NOT_ASKED = Skipped(TEAM_CHECK, "the node cannot be asked")


class Member(NamedTuple):
    name: str
    address: str
    peer_id: str | None = None
    multiaddr: str | None = None
    missing_since: str | None = None  # from the inventory

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Member:
        """The node takes an address in another letter case for another member, so ours are all in lower case."""
        address = given["address"].lower()
        return cls(given.get("name") or address, address, *map(given.get, cls._fields[2:]))

    def as_json(self) -> dict[str, str]:
        return {key: value for key, value in self._asdict().items() if value}


@dataclass(frozen=True)
class TeamRecord:
    """schemas/node-teams.schema.json.

    The node knows its members only by address. This says whose each is, so that a host that sleeps is not taken for one
    that left.
    """

    path: Path
    # On the curator, all whom it ever admitted, in that order. On a member, the curator's list at the last run.
    members: Mapping[str, list[Member]] = field(default_factory=dict)
    peers: list[str] = field(default_factory=list)  # our entries in the config's bootstrapPeers
    adopted_into: list[str] = field(default_factory=list)  # graphs that have had the facts of the one before
    expiry_days: int = 0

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
            return cls(path, members, list(stored["peers"]), list(stored["adoptedInto"]), stored.get("expiryDays", 0))
        except (AttributeError, KeyError, TypeError):
            raise DkgError(f"{path} is damaged. Delete it, and run dkg.fleet.team to write it anew.") from None

    def with_members(self, graph: str, members: Iterable[Member] | None) -> TeamRecord:
        """None forgets the graph."""
        others = {name: listed for name, listed in self.members.items() if name != graph}
        return replace(self, members=others if members is None else {**others, graph: list(members)})

    def steps_to(self, wanted: TeamRecord) -> Iterator[Step]:
        if wanted == self:
            return
        if not (wanted.members or wanted.peers or wanted.expiry_days):
            yield file_steps.remove(self.path)
            return
        members = {graph: [member.as_json() for member in listed] for graph, listed in wanted.members.items()}
        stored: Json = {"members": members, "peers": wanted.peers, "adoptedInto": wanted.adopted_into}
        stored |= {"expiryDays": wanted.expiry_days} if wanted.expiry_days else {}
        content = disk.dump_json({"formatVersion": _FORMAT_VERSION, **stored})
        yield Step(f"write {self.path}", [partial(disk.write, self.path, content)])


def route_of(graph: str, action: str) -> str:
    return f"{GRAPHS}/{quote(graph, safe='')}/{action}"


def linked_peers(node: Node) -> set[str]:
    return {link["peerId"] for link in part_of(node.call("GET", "/api/connections"), "connections")}


@dataclass(frozen=True)
class GraphView:
    """A team's graph as one node sees it. Members' copies of the list can differ. Addresses are in lower case."""

    exists: bool
    is_private: bool
    curator: str
    spellings: list[str]  # of the members' addresses, as the node has them

    @classmethod
    def observe(cls, node: Node, graph: str, listed: dict[str, Json] | None = None) -> GraphView:
        row = (listed_graphs(node) if listed is None else listed).get(graph, {})
        curator = curator_of(row)
        spellings = part_of(node.call("GET", route_of(graph, "participants")), "allowedAgents") if row else []
        # A node that has asked to join, or subscribed, lists the id before it knows anything of the graph.
        exists = bool(curator or row.get("accessPolicy") or row.get("isSystem"))
        return cls(exists, row.get("accessPolicy") == "private", curator, list(spellings))

    @property
    def members(self) -> set[str]:
        """The node lists the curator only once there is another member."""
        return {address.lower() for address in (*self.spellings, self.curator) if address}


def not_a_member(graph: str) -> Fault:
    return Fault(f'This node is not a member of "{graph}", so it misses what the team shares.', RUN_TEAM)


def stale_list(graph: str) -> Fault:
    return Fault(f'The member list of "{graph}" is not the curator\'s, so shares go astray or fail.', RUN_TEAM)


def team_checks(access: NodeAccess, graphs: list[str], deadline: Deadline) -> list[Check | Skipped]:
    """Whether the node is a member of each graph, in touch with a peer, and up to date."""
    node = Node(access, deadline.left, deadline.at)
    probe: Probe[Check | Skipped] = Probe(deadline, partial(_check, node, graphs), if_late=_NOT_ASKED)
    result = probe.result()
    return [replace(result, holds_gate=False) if isinstance(result, Check) else result]


def _check(node: Node, graphs: list[str]) -> Check | Skipped:
    try:
        record, address, listed = TeamRecord.observe(node.access.dkg_home), node.agent_address, listed_graphs(node)
        views, linked = (
            {team: GraphView.observe(node, current_graph(team, listed), listed) for team in graphs},
            linked_peers(node),
        )
    except DkgError as error:
        if isinstance(error, NodeUnavailableError) or error.status == 401:  # another check says so
            return _NOT_ASKED
        return Check.of(TEAM_CHECK, [Fault(f"The teams cannot be read. {error}", RUN_TEAM)], "")
    address, faults, lonely = address.lower(), [], []
    teams: dict[str, Any] = {}
    for graph, view in views.items():
        known = record.members.get(current_graph(graph, listed), [])
        if not (view.is_private and address in view.members):
            faults.append(not_a_member(graph))
            continue
        teams[graph] = {"address": address, "curator": view.curator, "members": sorted(view.members)}
        if view.curator != address and known and view.members != {view.curator, *(one.address for one in known)}:
            faults.append(stale_list(graph))
        # Of a team that was joined by hand, the peer ids are not known.
        teammates = {one.peer_id for one in known if one.address in view.members} if known else linked
        if len(view.members) > 1 and linked.isdisjoint(teammates):
            detail = f'This node is in touch with no other member of "{graph}", so facts wait until it is.'
            lonely.append(Fault(detail, "Unless the others are all offline, run the dkg.fleet.team playbook."))
    # A node whose teammates all sleep is not at fault, so that alone is advice.
    well = f"A member of {', '.join(graphs)}, and in touch with any others."
    return replace(
        Check.of(TEAM_CHECK, faults or lonely, well, means="degraded" if faults else None), found={"teams": teams}
    )
