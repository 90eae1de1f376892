"""What every adapter module does around its plan: apply it, ask the node once, and say how things stand."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from .._engine.executor import converge
from .._engine.steps import Plan
from .._runtime.node.address import NodeAccess
from . import node_api
from .adapter_files import AdapterFiles
from .layout import AgentLayout
from .registration import Registration
from .release import Payload


@dataclass
class AgentAdapter(ABC):
    agent_id: ClassVar[str]

    layout: AgentLayout
    state: str
    config: Mapping[str, Any]
    payload: Payload
    register_with_node: bool
    _registration: Registration | None = field(default=None, init=False)

    @abstractmethod
    def plan(self) -> Plan:
        """Look at the machine, and say what takes it to the wanted state."""

    def last_problems(self) -> Iterator[str]:
        """Those that cost too much to look for in each plan."""
        return iter(())

    def converge(self, *, check_mode: bool) -> Plan:
        plan = converge(self.layout.agent_dir, self.plan, check_mode=check_mode)
        plan.result["user"] = self.layout.account.name
        if self.state == "present":
            plan.problems += self.last_problems()
            plan.result["status"] = "degraded" if plan.problems else "configured"
        elif plan.steps or plan.result["status"] == "disconnected":  # else there was nothing to tell the node
            plan.problems += self._registration.unfinished_removal() if self._registration else []
        return plan

    def find_node(self, installed: AdapterFiles) -> NodeAccess:
        return installed.wanted_node(self.config)

    def node_problems(self, node: NodeAccess) -> list[str]:
        if self._registration:
            return self._registration.problems
        return [] if node.token else [str(node_api.no_token(node))]

    def ask_node(self, node: NodeAccess) -> Registration | None:
        """Once in a run, so that a node that hangs is waited for once."""
        if self.register_with_node and self._registration is None:
            self._registration = Registration.observe(node, self.agent_id)
        return self._registration
