"""The checks that start the hook and the server as the agent does. Neither asks the node, or stores anything."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from .._setup.checks import Check
from .._setup.installed import Layout
from .._setup.probes import Probe
from .._shared import disk
from .._shared.connections import PROBE_EVENT, CodingAgent
from .._shared.errors import DkgError, Fault
from .._shared.text import Json, as_object, as_text

if TYPE_CHECKING:
    from .._setup.health import Examination

_CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "health", "version": "1"}}
_SESSION = (
    {"id": 1, "method": "initialize", "params": _CLIENT},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
)


def trial_checks(exam: Examination, agent: CodingAgent, *, has_hooks: bool) -> Iterator[Check]:
    layout, account, deadline = exam.layout, exam.context.account, exam.deadline
    if not account.has_command:  # what is there instead is not ours to start
        fault = Fault(f"The hook and the server need {account.paths.command}, which is not there.", layout.rerun)
        yield Check.of("server", [fault], "")
        return
    late = Check.of("server", [Fault("The dkg-fleet command did not end in time.", layout.rerun)], "")
    trials = [_hook_check, _server_check] if has_hooks else [_server_check]
    probes = [Probe(deadline, partial(trial, layout, agent, deadline.left), if_late=late) for trial in trials]
    yield from exam.python_checks()
    yield from (probe.result() for probe in probes)


def _hook_check(layout: Layout, agent: CodingAgent, timeout: float) -> Check:
    """A hook ends well whatever happens, so only its answer proves anything."""
    command = ["/bin/sh", "-c", agent.hook["command"]]
    try:
        answer = _exchange(layout, agent, command, [{"hook_event_name": PROBE_EVENT}], timeout)[-1]
        cause = None if answer.get("config") == str(layout.config) else as_text(answer.get("systemMessage"))
    except DkgError as error:
        cause = str(error)
    detail = f"The hook does not work, so nothing is recalled or stored. {cause or 'It serves another folder.'}"
    return Check.of("hook", [] if cause is None else [Fault(detail, layout.rerun)], "The hook runs.")


def _server_check(layout: Layout, agent: CodingAgent, timeout: float) -> Check:
    server, requests = agent.server, [{"jsonrpc": "2.0", **request} for request in _SESSION]
    try:
        replies = _exchange(layout, agent, [server["command"], *server["args"]], requests, timeout)
        listing = next((reply for reply in replies if reply.get("id") == _SESSION[-1]["id"]), {})
        if tools := as_object(listing.get("result")).get("tools"):
            return Check.of("server", [], f"The server runs, and offers {len(tools)} tools.")
        cause = as_text(as_object(listing.get("error")).get("message")) or "It offers none."
    except DkgError as error:
        cause = str(error)
    return Check.of("server", [Fault(f"The server does not work, so there are no tools. {cause}", layout.rerun)], "")


def _exchange(
    layout: Layout, agent: CodingAgent, command: Sequence[str], messages: Sequence[Json], timeout: float
) -> list[Json]:
    named = layout.agent_dir.parent if agent.below_variable else layout.agent_dir
    try:
        # AnsibleModule.run_command has no time limit.
        done = subprocess.run(  # pylint: disable=ansible-bad-function
            command,
            input="".join(f"{json.dumps(message)}\n" for message in messages).encode(),
            capture_output=True,
            cwd=layout.account.home,
            env={**os.environ, "HOME": str(layout.account.home), agent.folder_variable: str(named)},
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise DkgError("It did not answer in time.") from None
    if replies := list(filter(None, map(disk.load_object, done.stdout.splitlines()))):
        return replies
    raise DkgError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "It gave no answer.")
