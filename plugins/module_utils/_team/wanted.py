"""The options of dkg_context_graph, checked."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .._setup.probes import Deadline
from .._setup.teams import Member
from .._shared.errors import DkgError
from .._shared.team_graphs import generation_of

_GRAPH_ID = re.compile(r"[A-Za-z0-9_:/.@-]{1,256}")
_NOT_FOR_TEAMS = ("agent-context", "agents", "ontology")  # personal memory, and the node's own
_ADDRESS = re.compile(r"0x[0-9a-f]{40}")
_MULTIADDR = re.compile(r"(/[\w.:%-]+)+/p2p/\w+", re.ASCII)
_LONGEST_EXPIRY_DAYS = 36500


def check_graph_id(graph: object, what: str) -> None:
    if not (isinstance(graph, str) and _GRAPH_ID.fullmatch(graph)):
        raise DkgError(f"{what} is {graph!r}. Give up to 256 letters, digits and signs from _:/.@-, as in acme-web.")
    if graph in _NOT_FOR_TEAMS:
        raise DkgError(f"{what} is {graph}, which each node uses for itself. Give the team another name.")


def check_days(days: object, what: str) -> None:
    if isinstance(days, bool) or not (isinstance(days, int) and 0 <= days <= _LONGEST_EXPIRY_DAYS):
        raise DkgError(f"{what} is {days!r}. Give whole days, at most {_LONGEST_EXPIRY_DAYS}.")


@dataclass(frozen=True)
class Wanted:
    """None asks nothing."""

    graph: str  # the team's name
    graph_id: str | None  # on a member, the graph that the curator says that the team is in
    is_present: bool
    curator: Member | None  # None where this node is the curator
    members: list[Member] | None
    peers: list[str] | None
    expiry_days: int | None
    moved_from: str | None
    adopt: list[str] | None
    timeout: float
    will_ask: bool  # a dry run sent no request to join, so the curator is told to count on them

    @classmethod
    def of(cls, options: Mapping[str, Any], *, check_mode: bool) -> Wanted:
        curator, members = options["curator"], options["members"]
        return cls(
            graph_id=next((one["graph"] for one in members or () if one["graph"]), None),
            is_present=options["state"] == "present",
            curator=curator and Member.of(curator),
            members=None if members is None else list({one.address: one for one in map(Member.of, members)}.values()),
            will_ask=options["_will_ask"] and check_mode,
            **{name: options[name] for name in ("graph", "peers", "expiry_days", "moved_from", "adopt", "timeout")},
        )

    def __post_init__(self) -> None:
        Deadline(self.timeout)  # refuses a senseless one
        check_graph_id(self.graph, "graph")
        if self.curator and self.graph_id and not generation_of(self.graph_id, self.graph):
            raise DkgError(
                f"members is of the graph {self.graph_id}. Give the list that {self.graph}'s curator returned."
            )
        if self.moved_from is not None:
            check_graph_id(self.moved_from, "moved_from")
        if self.moved_from == self.graph:
            raise DkgError("moved_from names the graph itself. Give the fresh graph another name.")
        if self.expiry_days is not None:
            check_days(self.expiry_days, "expiry_days")
        if self.curator and not self.curator.peer_id:
            raise DkgError("curator has no peer_id. Give the one that dkg.fleet.dkg_node_info returns on its host.")
        nodes = [*filter(None, [self.curator]), *(self.members or ())]
        for member in nodes:
            if not _ADDRESS.fullmatch(member.address):
                raise DkgError(f"{member.address!r} is no agent address. Give 0x and 40 hexadecimal digits, in quotes.")
        for multiaddr in [*(self.peers or ()), *(member.multiaddr for member in nodes if member.multiaddr)]:
            if not _MULTIADDR.fullmatch(multiaddr):
                raise DkgError(f"{multiaddr!r} is no node's address. Give one such as /ip4/10.0.0.5/tcp/9090/p2p/ID.")
