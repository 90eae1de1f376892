"""What every adapter module does around its plan: apply it, ask the node once, and say how things stand."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from .._engine.executor import converge
from .._engine.steps import Plan, Step
from .._runtime import clock
from .._runtime.account_paths import AccountPaths
from .._runtime.errors import DkgError
from .._runtime.node.address import NodeAccess
from . import moving, node_api
from .account_files import AccountFiles
from .account_plan import AccountSetup, command_release, removal
from .adapter_files import AdapterFiles
from .layout import AgentLayout
from .personal_graphs import PersonalGraphs
from .policy import KEPT_IF_UNSET
from .receipt import Origin
from .registration import Registration
from .release import Payload, Release

Machine = TypeVar("Machine")


@dataclass(frozen=True)
class Observed(Generic[Machine]):
    """All that a plan is made from."""

    machine: Machine
    node: NodeAccess
    registration: Registration | None
    now: datetime
    graph_steps: list[Step]


@dataclass
class AgentAdapter(ABC, Generic[Machine]):
    agent_id: ClassVar[str]  # in the node's registry
    needs_command: ClassVar[bool] = False

    layout: AgentLayout
    state: str
    config: Mapping[str, Any]
    payload: Payload
    register_with_node: bool
    _registration: Registration | None = field(default=None, init=False)
    _graphs: PersonalGraphs = field(default_factory=PersonalGraphs, init=False)

    @abstractmethod
    def observe(self) -> Observed[Machine]:
        """All reading happens here."""

    @abstractmethod
    def plan(self, observed: Observed[Machine]) -> Plan:
        """The steps to the wanted state. This reads and writes nothing."""

    @property
    def origin(self) -> Origin:
        return Origin(**self.payload["origin"], unset_keys=[key for key in KEPT_IF_UNSET if not self.config.get(key)])

    def slow_checks(self) -> Iterator[str]:
        """Problems that are slow to find, so they are looked for once, after the last plan."""
        return iter(())

    def converge(self, *, check_mode: bool) -> Plan:
        shared = [AccountPaths(self.layout.account.home).data]
        plan = converge(
            self.layout.agent_dir, self._observe_all, self._plan_all, check_mode=check_mode, also_lock=shared
        )
        plan.result = {"displaced": [], **plan.result, "user": self.layout.account.name}
        if self.state == "present":
            plan.problems += self.slow_checks()
            plan.result["status"] = "degraded" if plan.problems else "configured"
        elif plan.steps or plan.result["status"] == "disconnected":  # else there was nothing to tell the node
            plan.problems += self._registration.unfinished_removal() if self._registration else []
        return plan

    @cached_property
    def _command_release(self) -> Release:
        return command_release(self.payload, AccountPaths(self.layout.account.home))

    def _observe_all(self) -> tuple[Observed[Machine], AccountFiles]:
        return self.observe(), AccountFiles.observe(self.layout.account.home)

    def _plan_all(self, observed: tuple[Observed[Machine], AccountFiles]) -> Plan:
        """The account's files come first and go last, since an agent's hooks and units may name the command."""
        agent, account = observed
        plan, connection = self.plan(agent), self.layout.connection
        if self.state == "present":
            if self.needs_command and account.why_no_command:
                raise DkgError(f"{account.why_no_command} This agent runs through it. Clear that place and run again.")
            setup = AccountSetup(account, connection, self._command_release).plan()
            plan.problems += self._graphs.problems
            return replace(plan, steps=agent.graph_steps + setup.steps + plan.steps, notes=plan.notes + setup.notes)
        rest = removal(account, connection) if self.state == "absent" else Plan()
        return replace(plan, steps=plan.steps + rest.steps, notes=plan.notes + rest.notes)

    def node_problems(self, node: NodeAccess) -> list[str]:
        if self._registration:
            return self._registration.problems
        return [] if node.token else [str(node_api.no_token(node))]

    def with_node(self, machine: Machine, installed: AdapterFiles) -> Observed[Machine]:
        """The node is asked once in a run, so that one that hangs is waited for once."""
        node, move = installed.wanted_node(self.config), installed.state.move
        moving.refuse_links_back(move, *self.layout.written)
        if moving.announces_old_node(node, move):
            if self.state == "present":
                raise DkgError(
                    f"{node.dkg_home / 'api.port'} came from another home, and this account does not listen at "
                    f"{node.url}. Nothing was changed. Start this account's own node and run again."
                )
            node = replace(node, guessed=True)
        if self.register_with_node and self._registration is None:
            self._registration = Registration.observe(node, self.agent_id)
        return Observed(machine, node, self._registration, clock.now(), self._graph_steps(node, installed))

    def _graph_steps(self, node: NodeAccess, installed: AdapterFiles) -> list[Step]:
        if self.state != "present" or (self._registration and self._registration.record is None):
            return []
        config = installed.policy.wanted(self.config, installed.config_in_force, node, self.layout.account)
        # A private graph of a team's name would keep the node out of that team.
        own = {config["context_graph"]}.difference(config.get("team_graphs", ()))
        return [self._graphs.step(node, graph) for graph in self._graphs.find_missing(node, own)]
