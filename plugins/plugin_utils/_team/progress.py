"""What a run knows of its teams so far. It is kept as a registered result from one step to the next."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from .._report.failures import task_failure
from .inventory import Team

Json = dict[str, Any]

OFFLINE, NODE_DOWN = "offline", "node down"


def node_name(host: str, user: str | None) -> str:
    return f"{host}/{user}" if user else host


def is_on(name: str, hosts: set[str]) -> bool:
    return name in hosts or name.rpartition("/")[0] in hosts


@dataclass
class Progress:
    """A node is one account's on one host, and goes by `node_name`."""

    teams: list[Json]  # the fields of a Team, and its `nodes` with the curator first
    nodes: dict[str, Json]  # each one's host, user and dkg_team_address
    away: dict[str, str]  # the nodes that take no further part, and why
    leavers: list[str] | None = None  # None unless this is an offboarding
    inventory: list[str] = field(default_factory=list)  # all of its hosts
    step: int = 0
    read: dict[str, Json] = field(default_factory=dict)
    curated: dict[str, Json] = field(default_factory=dict)  # by graph, the curator's latest result
    waiting: list[str] = field(default_factory=list)  # the graphs that a node has asked to join
    refused: dict[str, list[str]] = field(default_factory=dict)  # by graph, the nodes on which it failed
    failures: dict[str, list[str]] = field(default_factory=dict)  # by host

    def each_team(self) -> Iterator[tuple[Team, str, list[str]]]:
        """With its curator and its other nodes."""
        for team in self.teams:
            yield Team(*(team[key] for key in Team._fields)), team["nodes"][0], team["nodes"][1:]

    def can_work(self, node: str, graph: str) -> bool:
        return node not in self.away and node not in self.refused.get(graph, ())

    def fail(self, node: str, message: str) -> None:
        self.failures.setdefault(self.nodes[node]["host"], []).append(message)

    def take(self, call: Mapping[str, Any], result: Mapping[str, Any]) -> None:
        node, graph = call["node"], call["arguments"].get("graph")
        if result.get("unreachable") or result.get("timedout"):
            self.away[node] = OFFLINE
        elif result.get("failed"):
            self.fail(node, task_failure(result))
            if graph:
                self.refused.setdefault(graph, []).append(node)
            else:
                self.away[node] = "failed"
        elif "unavailable" in result:
            self.away[node] = NODE_DOWN
        elif not graph:
            keys = ("address", "peer_id", "multiaddrs", "recorded", "agents")
            self.read[node] = {key: result[key] for key in keys}
        elif "members" in result:
            removed = [*self.curated.get(graph, {}).get("removed", ()), *result["removed"]]
            self.curated[graph] = {"members": result["members"], "removed": removed}
        elif result.get("joined") is False and graph not in self.waiting:
            self.waiting.append(graph)
