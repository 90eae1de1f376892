"""claude_adapter and codex_adapter: our files, then a server and hooks that call the account's `dkg-fleet`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from ..._engine.module import COMMON_OPTIONS, Outcome
from ..._engine.packing import unpack
from ..._engine.steps import Plan, Step
from ..._health import unsent
from ..._runtime.node.address import NodeAccess
from ..._runtime.text import Json
from ..adapter import AgentAdapter, Observed
from ..policy import LIMIT_OPTIONS, policy_notes
from .host import Host
from .machine import MEMORY_MODES, POLICY, TOOL_SETS, CodingAdapterFiles, Machine, has_hooks
from .their_file import TheirFile

if TYPE_CHECKING:
    from ansible.module_utils.basic import AnsibleModule

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    "state": {"type": "str", "choices": ["present", "disconnected", "absent"], "default": "present"},
    "agent_dir": {"type": "str"},
    "config": {
        "type": "dict",
        "default": {},
        "options": {
            **{key: {"type": "str"} for key in ("daemon_url", "dkg_home", "context_graph", "memory_assertion")},
            "bridge_token": {"type": "str", "no_log": True},
            "memory_mode": {"type": "str", "choices": list(MEMORY_MODES)},
            "mcp_tools": {"type": "str", "choices": list(TOOL_SETS), "default": TOOL_SETS[0]},
            "allow_direct_publish": {"type": "bool", "default": False},
            "allow_context_graph_admin_tools": {"type": "bool", "default": False},
            "import_roots": {"type": "list", "elements": "str", "default": []},
            **LIMIT_OPTIONS,
        },
    },
    "_payload": {"type": "str", "no_log": True},
}


def converge(host: type[Host], module: AnsibleModule) -> Outcome:
    params, config = module.params, module.params["config"]
    adapter = Adapter(
        layout=host.find(params["agent_dir"], params["user"]),
        state=params["state"],
        config={**config, "bridge_token": unpack(config["bridge_token"])},
        payload=unpack(params["_payload"]),
        register_with_node=False,  # the node has no chat with these agents
    )
    return Outcome.of_plan(adapter.converge(check_mode=module.check_mode))


@dataclass
class Adapter(AgentAdapter[Machine]):
    needs_command = True

    layout: Host

    def observe(self) -> Observed[Machine]:
        installed = CodingAdapterFiles.observe(self.layout)
        machine = Machine.observe(installed)
        if self.state == "absent":
            machine = replace(machine, unsent_notes=list(unsent.removal_notes(self.layout.unsent)))
        return self.with_node(machine, installed)

    def plan(self, observed: Observed[Machine]) -> Plan:
        machine = observed.machine
        if self.state == "present":
            plan = self._plan_present(machine, observed.node, observed.now)
        else:
            plan = self._plan_removal(machine, observed.now)
        plan.steps[:0] = [*machine.agent_folder.tidy_up(), *machine.hooks.tidy_up(), *machine.server.tidy_up()]
        return plan

    def _plan_present(self, machine: Machine, node: NodeAccess, now: datetime) -> Plan:
        host, installed = self.layout, machine.installed
        installed.refuse_to_install_over(node)
        config = self._wanted_config(installed.config_in_force, node)
        wanted, unwanted = machine.files_for(config)
        records = {host.record_name(file.entry.path): file.new_record(now) for file in wanted}
        state = {
            **installed.state.configured(
                host.account.home, node, [*machine.created_folders, *machine.missing_folders], now
            ),
            "profile": {"agentDir": str(host.agent_dir)},
            "edited": {**installed.records, **records},
        }
        plan = self._unhook(unwanted, now)
        steps = list(installed.record_intent(state, machine.missing_folders))
        for file, record in zip(wanted, records.values()):
            for step in file.back_up(record):
                steps.append(step)
                plan.notes += machine.backup_notes[file.entry.path]
        # The code is the account's, so the receipt names that release and holds no file of it.
        steps += installed.place(config, replace(self._command_release, files={}), {}, self.origin)
        plan.steps = [*steps, *plan.steps, *(step for file in wanted for step in file.add())]
        plan.problems += [*map(" ".join, machine.switched_off(config)), *self.node_problems(node)]
        plan.notes += policy_notes(self.config, installed, self.origin)
        if plan.steps:
            machine.agent_folder.require_writable()
            advice = [*((machine.untrusted or ()) if has_hooks(config) else ()), *machine.unguarded_servers()]
            plan.notes += map(" ".join, advice)
        return plan

    def _wanted_config(self, on_host: Json, node: NodeAccess) -> Json:
        """The node's own token is read from its home for each use, so no copy of it is made."""
        token = {"bridge_token": node.token.value} if node.token and node.token not in node.own_tokens else {}
        wanted = POLICY.wanted(self.config, on_host, node, self.layout.account)
        return {**wanted, "mcp_tools": self.config["mcp_tools"], **token}

    def _plan_removal(self, machine: Machine, now: datetime) -> Plan:
        installed = machine.installed
        plan = self._unhook([machine.hooks, machine.server], now)
        if self.state == "absent":
            installed.refuse_foreign_config()
            plan.steps += self._delete_files(machine)
            plan.notes += machine.unsent_notes
        else:
            plan.steps += installed.mark_disconnected()
        plan.result["status"] = self.state if installed.exists else "absent"
        return plan

    def _unhook(self, files: Sequence[TheirFile], now: datetime) -> Plan:
        plan, held = Plan(), [file for file in files if file.holds_entry]
        for file in held:
            plan.steps += file.remove(now)
            if file.flaw:
                plan.notes.append(
                    f"{file.flaw}. It is kept as {file.entry.path.name}.rejected.*, and the original is back."
                )
            elif file.entry is self.layout.hooks:
                plan.notes += self.layout.unhooking_notes(file.value)
        plan.result["restore"] = "backup-file" if any(file.flaw for file in held) else "surgical" if held else "noop"
        return plan

    def _delete_files(self, machine: Machine) -> Iterator[Step]:
        def confirm() -> None:
            machine.hooks.confirm_removal()
            machine.server.confirm_removal()

        if machine.installed.exists:
            machine.agent_folder.require_writable()
            yield machine.installed.delete(confirm, [self.layout.config], machine.created_folders)
