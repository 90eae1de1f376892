"""The checks that start the hook and the server as the agent does. Neither asks the node, or stores anything."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Sequence

from ..._health.checks import Check
from ..._runtime import disk
from ..._runtime.coding_agents import PROBE_EVENT
from ..._runtime.errors import DkgError, Fault
from ..._runtime.text import Json, as_object, as_text
from .machine import CodingAdapterFiles

_CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "health", "version": "1"}}
_SESSION = (
    {"id": 1, "method": "initialize", "params": _CLIENT},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
)


def hook_check(installed: CodingAdapterFiles, timeout: float) -> Check:
    """A hook ends well whatever happens, so only its answer proves anything."""
    host, command = installed.layout, ["/bin/sh", "-c", installed.layout.agent.hook["command"]]
    try:
        answer = _exchange(installed, command, [{"hook_event_name": PROBE_EVENT}], timeout)[-1]
        cause = None if answer.get("config") == str(host.config) else as_text(answer.get("systemMessage"))
    except DkgError as error:
        cause = str(error)
    detail = f"The hook does not work, so nothing is recalled or stored. {cause or 'It serves another folder.'}"
    return Check.of("hook", [] if cause is None else [Fault(detail, installed.rerun)], "The hook runs.")


def server_check(installed: CodingAdapterFiles, timeout: float) -> Check:
    server, requests = installed.layout.agent.server, [{"jsonrpc": "2.0", **request} for request in _SESSION]
    try:
        replies = _exchange(installed, [server["command"], *server["args"]], requests, timeout)
        listing = next((reply for reply in replies if reply.get("id") == _SESSION[-1]["id"]), {})
        if tools := as_object(listing.get("result")).get("tools"):
            return Check.of("server", [], f"The server runs, and offers {len(tools)} tools.")
        cause = as_text(as_object(listing.get("error")).get("message")) or "It offers none."
    except DkgError as error:
        cause = str(error)
    return Check.of("server", [Fault(f"The server does not work, so there are no tools. {cause}", installed.rerun)], "")


def _exchange(
    installed: CodingAdapterFiles, command: Sequence[str], messages: Sequence[Json], timeout: float
) -> list[Json]:
    host = installed.layout
    try:
        # AnsibleModule.run_command has no time limit.
        done = subprocess.run(  # pylint: disable=ansible-bad-function
            command,
            input="".join(f"{json.dumps(message)}\n" for message in messages).encode(),
            capture_output=True,
            cwd=host.account.home,
            env={**os.environ, "HOME": str(host.account.home), host.agent.folder_variable: str(host.agent_dir)},
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise DkgError("It did not answer in time.") from None
    if replies := list(filter(None, map(disk.load_object, done.stdout.splitlines()))):
        return replies
    raise DkgError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "It gave no answer.")
