"""prime_health: does chat work on this machine, and if not, what mends it?"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from ..._engine.parallel import Deadline, Probe
from ..._engine.processes import HAS_PSUTIL, ProcessMismatch
from ..._health import account, drift, node_checks, unsent
from ..._health.checks import Check, Health, Skipped, no_agent
from ..._health.flags import Install
from ..._health.installs import installed_in
from ..._health.loading import load_check
from ..._health.memory import MemoryCheck
from ..._health.python import python_check, recall_check, try_python
from ..._health.team import team_checks
from ..._install.release import LAUNCHER
from ..._node.advice import backup_check
from ..._runtime.errors import Fault
from ..._runtime.node.address import NodeAccess
from ..._runtime.node.tokens import Token
from . import agent, bridge, file_checks, registry, sessions
from .bridge import Session
from .layout import AGENT_DIR_VARIABLE, Layout
from .machine import PrimeAdapterFiles
from .sessions import Descriptor

_NO_AGENT = no_agent("prime-agent command", "https://github.com/PrimeIntellect-ai/prime-agent says how to install it")


def examine(
    layout: Layout, *, session_id: str | None, timeout: float, prune: bool, load_release: bool, check_mode: bool
) -> Health:
    deadline = Deadline(timeout)
    installed = PrimeAdapterFiles.observe(layout)
    mismatches = {descriptor: bridge.process_mismatch(descriptor) for descriptor in installed.descriptors}
    pruned = [one for one, mismatch in mismatches.items() if prune and _is_prunable(one, mismatch)]
    remaining = {one: mismatch for one, mismatch in mismatches.items() if one not in pruned}
    elected = sessions.elect(list(remaining), session_id)
    for descriptor in () if check_mode else pruned:
        sessions.prune(descriptor)

    node = installed.node()
    probes = _probe_all(remaining, node.first_usable_token, deadline)
    is_installed = drift.installed_check(installed)
    install = None
    if is_installed.ok:
        examination = _Examination(installed, node, remaining, probes, deadline)
        of_account, flags = account.examine(installed)
        findings = [is_installed, *examination.findings(), *of_account, examination.memory_check()]
        findings += team_checks(installed, deadline)
        findings += examination.load_check(is_tried=load_release and not check_mode)
        install = examination.install()
    else:
        missing = [] if agent.find_agent(layout.account.home, deadline.left) else [_NO_AGENT]
        findings, flags = [*file_checks.removal_checks(installed, is_installed), *missing], []
    found = [probe.result() for probe in probes]
    return Health(
        findings,
        is_running=any(session.alive for session in found),
        flags=flags,
        install=install,
        result={
            "changed": bool(pruned),
            "sessions": [session.for_ansible() for session in found],
            "elected": next((session.for_ansible() for session in found if session.descriptor == elected), None),
            "pruned": [descriptor.session_id for descriptor in pruned],
            "installed_in": installed_in(layout),
            "unsent_turns": unsent.count(layout.unsent),
        },
    )


def _is_prunable(descriptor: Descriptor, mismatch: ProcessMismatch | None) -> bool:
    return bool(mismatch and mismatch.is_gone and not mismatch.holds_port and descriptor.is_older_than_grace_period)


def _probe_all(
    mismatches: dict[Descriptor, ProcessMismatch | None], token: Token | None, deadline: Deadline
) -> list[Probe[Session]]:
    return [
        Probe(deadline, partial(bridge.probe, one, mismatch, token, deadline), if_late=bridge.unanswered(one))
        for one, mismatch in mismatches.items()
    ]


class _Examination:
    """Every probe starts when this is made, so that they share the one deadline."""

    def __init__(
        self,
        installed: PrimeAdapterFiles,
        node: NodeAccess,
        mismatches: dict[Descriptor, ProcessMismatch | None],
        probes: list[Probe[Session]],
        deadline: Deadline,
    ) -> None:
        self._installed, self._node, self._probes, self._deadline = installed, node, probes, deadline
        self._node_checks = node_checks.NodeChecks(node, registry.AGENT_ID, deadline)
        self._channel = self._node_checks.ask("/api/prime-agent-channel/health")
        self._memory = MemoryCheck(installed.layout.account.home, node, deadline, "prime")
        self._agent = Probe(
            deadline, partial(agent.find_agent, installed.layout.account.home, deadline.left), if_late=None
        )
        self._has_service = installed.layout.service.order in installed.tree
        has_two_tokens = len(node.usable_tokens) > 1
        self._own_token_probes = _probe_all(mismatches, node.own_token, deadline) if has_two_tokens else probes

    def findings(self) -> Iterator[Check | Skipped]:
        yield from file_checks.file_checks(self._installed)
        yield self._agent_check()
        yield from self._service_checks()
        yield from self._python_checks()
        yield from self._node_checks.findings(registry.READY_FOR_CHAT, "dkg.fleet.prime")
        listed = [session for probe in self._probes if (session := probe.result()).descriptor.pid_exists]
        yield from self._bridge_checks(listed)
        yield self._channel_check(listed)
        yield unsent.rejected_check(self._installed)
        yield from self._advice(listed)
        yield from backup_check(self._node.dkg_home)

    def memory_check(self) -> Check | Skipped:
        return self._memory.result(is_node_faulted=self._node_checks.is_faulted)

    def load_check(self, *, is_tried: bool) -> Iterator[Check]:
        installed, found = self._installed, self._agent.result()
        if not (is_tried and (found or self._has_service)):
            return load_check(installed)
        from ..._health.trial import run_trials
        from .trial import trial_of

        trials = [trial_of(found, installed.layout)] if found and found.loads_extensions else []
        return load_check(installed, run_trials(installed, trials))

    def install(self) -> Install:
        found = self._agent.result()
        return Install(self._installed, found.version if found else None, self._node_checks.version)

    def _agent_check(self) -> Check | Skipped:
        found = self._agent.result()
        if found is None:
            return _NO_AGENT
        fault = None if self._has_service else found.fault_without_service
        how = "loads extensions" if found.loads_extensions else "loads no extensions, so it has the service"
        return Check.of("agent", [fault] if fault else [], f"{found.name} {how}.")

    def _service_checks(self) -> Iterator[Check]:
        if self._has_service:
            from .service_check import service_check  # each import adds to the time of every run

            yield service_check(self._installed, self._deadline.left / 2)

    def _python_checks(self) -> Iterator[Check]:
        installed = self._installed
        release = installed.receipt and installed.layout.releases / installed.receipt.release
        if release and release / LAUNCHER in installed.tree:  # 1.0.0 has none, and `files` reports a lost one
            trial = try_python(["/bin/sh", release / LAUNCHER], self._deadline.left)  # as the agent starts it
            yield python_check(trial, installed.rerun)
            yield recall_check(installed.layout.account.home, installed.layout.config, trial)

    def _bridge_checks(self, listed: list[Session]) -> Iterator[Check | Skipped]:
        faults = [session.fault for session in listed if session.fault]
        yield Check.of("bridges", faults, f"{len(listed)} live session(s), and each bridge answers.")
        if listed and not HAS_PSUTIL:
            yield Skipped("processes", "psutil is missing, so a recycled pid, a zombie or a taken port goes unseen")
        healthy = {session.descriptor for session in listed if session.fault is None}
        if not healthy or self._node.own_token is None:
            yield Skipped("bridge_token", "it needs a session that answers, and an auth.token in the DKG home")
            return
        retried = (probe.result() for probe in self._own_token_probes)
        refusals = [session.fault for session in retried if session.fault and session.descriptor in healthy]
        yield Check.of("bridge_token", refusals, "Each bridge accepts the node's own token.")

    def _channel_check(self, listed: list[Session]) -> Check | Skipped:
        faults_in = partial(self._channel_faults, listed)
        return self._node_checks.judge(
            "node_sessions", self._channel, faults_in, "The node sees the sessions that we see."
        )

    def _channel_faults(self, listed: list[Session], answer: dict[str, Any]) -> Iterator[Fault]:
        reported = answer.get("sessions")
        entries = [one for one in reported if isinstance(one, dict)] if isinstance(reported, list) else []
        theirs = {str(one.get("rawSessionId") or one.get("sessionId")) for one in entries}
        # A session that started or ended between the two looks is no disagreement.
        before = {session.descriptor.session_id for session in listed}
        after = {one.session_id for one in sessions.listed(sessions.discover(self._installed.layout.sessions))}
        unseen, strangers = (before & after) - theirs, theirs - before - after
        if unseen or strangers:
            yield Fault(
                f"The node does not see {len(unseen)} of our sessions, and sees {len(strangers)} that are not ours.",
                f"Run the node as {self._installed.layout.account.name}, outside any container, "
                f"with {AGENT_DIR_VARIABLE}={self._installed.layout.agent_dir}.",
            )
        elif answer.get("ok") is not True and any(
            one.fault is None and one.descriptor.session_id in after for one in listed
        ):
            yield Fault(
                "The node cannot reach a bridge that answers us, as when it still presents an old token.",
                "Restart the node: `dkg stop`, then `dkg start`.",
            )

    def _advice(self, listed: list[Session]) -> Iterator[Check]:
        """Chat works all the same, so these leave the status alone, and an upgrade passes a rollout's gate."""
        receipt, layout = self._installed.receipt, self._installed.layout
        running = [one.descriptor for one in listed if one.alive and self._installed.is_extensions(one.descriptor)]
        old = [descriptor.session_id for descriptor in running if receipt and descriptor.release != receipt.release]
        faults = [Fault(f"Session {session_id} still runs an older release.", bridge.RELOAD) for session_id in old]
        yield Check.of("release", faults, "No session runs an older release.", means=None)
        yield unsent.check(layout.unsent, "A running session sends them once the node is up.")
