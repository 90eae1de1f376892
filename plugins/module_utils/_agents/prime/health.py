"""The health checks that only Prime Agent has: its program, its live sessions and their bridges."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from ..._setup.checks import Check, Finding, Skipped, no_agent
from ..._setup.probes import Deadline, Probe, ProcessMismatch, has_psutil
from ..._shared import sessions
from ..._shared.address import Token
from ..._shared.errors import Fault
from ..._shared.sessions import Descriptor
from . import bridge
from .bridge import Session
from .layout import AGENT_DIR_VARIABLE, PrimeLayout, descriptors_of, is_extensions
from .program import Program, find_program, trial_of

if TYPE_CHECKING:
    from ..._setup.health import Examination

_NO_AGENT = no_agent("prime-agent command", "https://github.com/PrimeIntellect-ai/prime-agent says how to install it")


class PrimeHealth:
    """Every probe starts when this is made, so that they share the one deadline."""

    def __init__(self, exam: Examination, layout: PrimeLayout) -> None:
        self._exam, self._layout, self._node, deadline = exam, layout, exam.context.node, exam.deadline
        mismatches = {descriptor: bridge.process_mismatch(descriptor) for descriptor in descriptors_of(exam.installed)}
        self._pruned = [one for one in mismatches if exam.options["prune"] and _is_prunable(one, mismatches[one])]
        remaining = {one: mismatch for one, mismatch in mismatches.items() if one not in self._pruned}
        self._elected = sessions.elect(list(remaining), exam.options["session_id"])
        for descriptor in () if exam.check_mode else self._pruned:
            sessions.prune(descriptor)

        self._program = Probe(deadline, partial(find_program, layout.account.home, deadline.left), if_late=None)
        self._unprobed = (
            [] if exam.uses_node else [Session(one, alive=not (why and why.is_gone)) for one, why in remaining.items()]
        )
        probed = remaining if exam.uses_node else {}  # a bridge is for the node, and without one it takes no token
        self._probes = self._own_token_probes = _probe_all(probed, self._node.first_usable_token, deadline)
        if exam.is_connected and exam.uses_node:
            self._channel = exam.node.ask("/api/prime-agent-channel/health")
            if len(self._node.usable_tokens) > 1:
                self._own_token_probes = _probe_all(remaining, self._node.own_token, deadline)

    def findings(self) -> Iterator[Finding]:
        exam, program = self._exam, self._program.result()
        if exam.is_connected:
            yield from exam.python_checks()
        found = self._unprobed or [probe.result() for probe in self._probes]
        pruned = [one.session_id for one in self._pruned]
        exam.is_running = any(session.alive for session in found)
        exam.result = {
            "changed": bool(pruned),
            "sessions": [session.for_ansible() for session in found],
            "elected": next((one.for_ansible() for one in found if one.descriptor == self._elected), None),
            "pruned": pruned,
            **({"diff": [{"prepared": "".join(f"prune session {one}\n" for one in pruned)}]} if pruned else {}),
        }
        if program is None:
            yield _NO_AGENT
        if exam.is_connected:
            listed = [session for session in found if session.descriptor.pid_exists]
            yield from self._program_checks(program)
            if exam.uses_node:
                yield from self._bridge_checks(listed)
                yield self._channel_check(listed)
            yield self._release_check(listed)

    def _program_checks(self, program: Program | None) -> Iterator[Check]:
        exam, has_service = self._exam, self._layout.service.marker in self._exam.installed.tree
        if program or has_service:
            exam.trials = lambda: [trial_of(program, self._layout)] if program and program.loads_extensions else []
        if program:
            exam.agent_version, fault = program.version, None if has_service else program.fault_without_service
            how = "loads extensions" if program.loads_extensions else "loads no extensions, so it has the service"
            yield Check.of("agent", [fault] if fault else [], f"{program.name} {how}.")

    def _bridge_checks(self, listed: list[Session]) -> Iterator[Finding]:
        faults = [session.fault for session in listed if session.fault]
        yield Check.of("bridges", faults, f"{len(listed)} live session(s), and each bridge answers.")
        if listed and not has_psutil():
            yield Skipped("processes", "psutil is missing, so a recycled pid, a zombie or a taken port goes unseen")
        healthy = {session.descriptor for session in listed if session.fault is None}
        if not healthy or self._node.own_token is None:
            yield Skipped("bridge_token", "it needs a session that answers, and an auth.token in the DKG home")
            return
        retried = (probe.result() for probe in self._own_token_probes)
        refusals = [session.fault for session in retried if session.fault and session.descriptor in healthy]
        yield Check.of("bridge_token", refusals, "Each bridge accepts the node's own token.")

    def _channel_check(self, listed: list[Session]) -> Finding:
        faults_in = partial(self._channel_faults, listed)
        return self._exam.node.judge(
            "node_sessions", self._channel, faults_in, "The node sees the sessions that we see."
        )

    def _channel_faults(self, listed: list[Session], answer: dict[str, Any]) -> Iterator[Fault]:
        reported = answer.get("sessions")
        entries = [one for one in reported if isinstance(one, dict)] if isinstance(reported, list) else []
        theirs = {str(one.get("rawSessionId") or one.get("sessionId")) for one in entries}
        # A session that started or ended between the two looks is no disagreement.
        before = {session.descriptor.session_id for session in listed}
        after = {one.session_id for one in sessions.listed(sessions.discover(self._layout.sessions))}
        unseen, strangers = (before & after) - theirs, theirs - before - after
        if unseen or strangers:
            yield Fault(
                f"The node does not see {len(unseen)} of our sessions, and sees {len(strangers)} that are not ours.",
                f"Run the node as {self._layout.account.name}, outside any container, "
                f"with {AGENT_DIR_VARIABLE}={self._layout.agent_dir}.",
            )
        elif answer.get("ok") is not True and any(
            one.fault is None and one.descriptor.session_id in after for one in listed
        ):
            yield Fault(
                "The node cannot reach a bridge that answers us, as when it still presents an old token.",
                "Restart the node: `dkg stop`, then `dkg start`.",
            )

    def _release_check(self, listed: list[Session]) -> Check:
        """Chat works all the same, so this is advice, and an upgrade passes a rollout's gate."""
        installed, receipt = self._exam.installed, self._exam.installed.receipt
        running = [one.descriptor for one in listed if one.alive and is_extensions(one.descriptor, installed)]
        old = [descriptor.session_id for descriptor in running if receipt and descriptor.release != receipt.release]
        faults = [Fault(f"Session {session_id} still runs an older release.", bridge.RELOAD) for session_id in old]
        return Check.of("release", faults, "No session runs an older release.", means=None)


def _is_prunable(descriptor: Descriptor, mismatch: ProcessMismatch | None) -> bool:
    return bool(mismatch and mismatch.is_gone and not mismatch.holds_port and descriptor.is_older_than_grace_period)


def _probe_all(
    mismatches: dict[Descriptor, ProcessMismatch | None], token: Token | None, deadline: Deadline
) -> list[Probe[Session]]:
    return [
        Probe(deadline, partial(bridge.probe, one, mismatch, token, deadline), if_late=bridge.unanswered(one))
        for one, mismatch in mismatches.items()
    ]
