"""The Mode B server's option, its records and its health check. The server itself runs inside the gateway."""

from __future__ import annotations

import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from ..._engine.steps import Step
from ..._health.checks import Check
from ..._runtime.connections import Connection
from ..._runtime.errors import DkgError, Fault
from ..._runtime.memory.dispatch_records import DispatchRecords
from ..._runtime.node import http
from ..._runtime.system.current import system
from . import ports
from .api_server import WantedApiServer
from .gateway import restart_advice
from .gateway_checks import Answer, GatewayChecks
from .layout import Layout
from .machine import HermesAdapterFiles, Machine


def wanted_settings(option: Mapping[str, Any], api_server: WantedApiServer) -> dict[str, Any] | None:
    """As the state holds them for the server. None if it is off."""
    if not option.get("enabled") or api_server.machine.shared:
        return None
    if not (api_server.url and api_server.is_local and ports.is_direct(api_server.url)):
        raise DkgError("mode_b needs the profile's own gateway on loopback. Give such a gateway_url, or disable it.")
    if ports.as_port(option["port"]) in (None, ports.port_of(api_server.url)):
        raise DkgError("mode_b.port must be from 1 to 65535, and not the gateway's own. Give another.")
    if needs_to_see_peers(option) and not api_server.machine.can_see_peers:
        raise DkgError(
            "This system does not show which account a connection comes from, so Mode B would give every local user "
            "the agent's terminal. Nothing was changed. On a single-user machine, set mode_b.allow_unverified_peers."
        )
    return {"port": option["port"], "allowUnverifiedPeers": option["allow_unverified_peers"]}


def obstacles(option: Mapping[str, Any], machine: Machine) -> list[str]:
    """No refusal, which would leave in .env what keeps the profile's bots offline."""
    if not (option.get("enabled") and machine.shared):
        return []
    return [
        f"Mode B was not installed: a shared gateway serves the profile {machine.layout.profile}, and starts only the "
        "default profile's hooks. Enable it for that one, by listing it first in hermes_adapter_profiles."
    ]


def observe_sweep(layout: Layout) -> list[Step]:
    """The server sweeps its records itself, but the gateway may be stopped, or Mode B switched off."""
    with suppress(DkgError, OSError):  # a damaged dkg.json is mended first, and the next plan sweeps
        if layout.dispatches.is_dir():
            records = DispatchRecords(Connection(*layout.connection).settings(home=layout.account.home))
            if records.needs_sweep():
                return [Step(f"expire and mask the results in {records.folder}", [records.sweep])]
    return []


def checks(installed: HermesAdapterFiles, gateway: GatewayChecks) -> Iterator[Check]:
    port = ports.as_port(installed.state.part("modeB").get("port"))
    if port and not gateway.is_up:
        yield Check.of("mode_b", [], "The Mode B server starts with the gateway.")
    elif port:
        url = f"http://127.0.0.1:{port}"
        faults = _faults(installed, url, gateway.get(f"{url}/health").result())
        yield Check.of("mode_b", faults, f"The Mode B server at {url} is ready.")


def _faults(installed: HermesAdapterFiles, url: str, answer: Answer) -> Iterator[Fault]:
    layout = installed.layout
    if not isinstance(answer, http.Reply):
        yield Fault(f"The Mode B server at {url} does not answer ({answer}).", restart_advice(layout))
    elif answer.status == 503:
        cause = str(answer.body.get("error")).removeprefix("hermes_agent_error:")
        if cause != "too_many_tasks":  # which is no fault of the machine's
            yield Fault(f"The Mode B server at {url} cannot run a task: {cause:.80}.", "See the gateway's log.")
    elif (answer.body.get("server"), answer.body.get("profile")) != ("dkg.fleet", layout.profile or "default"):
        detail = f"Another program, profile or account has the Mode B port, {url}."
        yield Fault(detail, "Stop it or choose another mode_b.port, and restart the gateway.")


def needs_to_see_peers(option: Mapping[str, Any]) -> bool:
    return bool(option.get("enabled") and not option["allow_unverified_peers"])


def can_see_peers() -> bool:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return system.socket_owner(listener.getsockname(), ("0.0.0.0", 0)) == os.geteuid()
