"""The health checks on the gateway: is it up, does it take its key, and is it this profile's?"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Union
from urllib.parse import urlsplit

from ..._setup.checks import Check, Skipped
from ..._setup.probes import Deadline, Probe
from ..._shared import http
from ..._shared.errors import Fault
from ..._shared.system import system
from ..._shared.text import as_object
from . import env, interpreter, ports
from .api_server import REMOTE_ADVICE, ApiServer
from .env import KEY
from .gateway import restart_advice
from .layout import addresses_in, is_loopback
from .profile import Profile

Answer = Union[http.Reply, http.NoAnswerError]


class GatewayChecks:
    """The probes start when this is made."""

    def __init__(self, profile: Profile, deadline: Deadline) -> None:
        self._profile, self._deadline, self._server = profile, deadline, ApiServer(profile)
        self.variables = self._server.variables
        addresses = addresses_in(profile.installed.config_as_installed)
        self._url = addresses.get("gatewayUrl")
        self._is_local = self._url is not None and is_loopback(self._url)
        self._is_our_port = _is_our_port(self._url) if self._url and self._is_local else None
        self._health = self.get(f"{self._url}/health") if self._url else None
        key = self._server.key
        may_send_key = key and self._is_our_port and not any(self._server.key_faults())
        self._models = self.get(f"{self._url}/v1/models", key) if may_send_key else None
        self._details = self.get(f"{self._url}/health/detailed", key) if may_send_key else None

    def get(self, url: str, key: str | None = None) -> Probe[Answer]:
        def ask() -> Answer:
            headers = {"Authorization": f"Bearer {key}"} if key else {}
            try:
                return http.call("GET", url, headers=headers, timeout=self._deadline.left)
            except http.NoAnswerError as error:
                return error

        return Probe(self._deadline, ask, if_late=http.TimedOutError())

    @property
    def is_up(self) -> bool:
        answer = self._health.result() if self._health else None
        return isinstance(answer, http.Reply) and answer.status == 200

    @property
    def is_running(self) -> bool:
        shared = self._profile.shared
        return self.is_up or bool(shared and not shared.key and self._profile.gateway)

    def findings(self) -> Iterator[Check | Skipped]:
        if shared := self._profile.shared:
            yield self._served_check()
            if not (shared.key or self.is_up):
                yield Skipped("gateway", "the shared gateway has no API server")
                return
        if self._health is None:
            yield Skipped("gateway", "there is no chat, or it goes through a bridge of the operator's own")
            return
        aiohttp = self._aiohttp_check() if self._is_local else None
        well = f"The gateway answers at {self._url}." if self.is_up else "The gateway is not running."
        yield Check.of("gateway", self._gateway_faults(self._health.result()), well)
        if aiohttp is None:
            yield Skipped("api_key", REMOTE_ADVICE)
            return
        yield self._settings_check()
        yield aiohttp
        yield self._key_check()
        yield self._profile_check()

    def _gateway_faults(self, answer: Answer) -> Iterator[Fault]:
        layout, running = self._profile.gateway_layout, self._profile.gateway
        if isinstance(answer, http.Reply):
            if answer.status == 404 and self._profile.shared:
                yield Fault(f"The shared gateway does not know {self._url}.", restart_advice(layout))
            elif answer.status != 200:
                detail = f"The server at {self._url} answered /health with HTTP {answer.status}: it is not Hermes."
                yield Fault(detail, "Free that port, or set gateway_url.")
        elif not isinstance(answer, http.RefusedError):
            yield Fault(f"The gateway at {self._url} is not reachable ({answer}).", restart_advice(layout))
        elif running and self._is_local:
            state = f" ({running.api_state})" if running.api_state else ""
            detail = f"The gateway runs as pid {running.pid}, but its API server{state} is not at {self._url}."
            yield Fault(detail, restart_advice(layout))

    def _served_check(self) -> Check:
        """Its API may answer for a profile whose bots it has skipped, so the gateway's own record is asked."""
        profile, running = self._profile, self._profile.gateway
        faults = list(self._server.skipping_faults(env.parse(profile.env).values))
        if faults and env.holds_our_key(profile.env, profile.env_record):
            return Check.of("served", [Fault(faults[0].detail, profile.layout.rerun)], "", means="drifted")
        if running and profile.layout.profile not in running.served_profiles and not faults:
            fix = f"{restart_advice(profile.gateway_layout)} If that does not help, its log says why."
            faults.append(Fault(f"The shared gateway, pid {running.pid}, does not serve this profile.", fix))
        well = "The shared gateway serves this profile." if running else "The shared gateway is not running."
        return Check.of("served", faults, well)

    def _settings_check(self) -> Check:
        profile, faults = self._profile, []
        is_ours = profile.installed.state.stored.get("apiServerKeyConfigured") is True
        if profile.shared and self._url and ports.is_direct(self._url):
            moved = Fault(f"A shared gateway now serves this profile, at {profile.shared.url}.", profile.layout.rerun)
            return Check.of("env", [moved], "", means="drifted")
        if not self._server.may_have_key:
            return Check.of("env", [], "The API server is the default profile's.")
        if not self._server.setting("key"):
            fix = profile.layout.rerun if is_ours else "Add one."
            faults.append(Fault(f"{profile.env.path} has no {KEY}, so the API server stays off.", fix))
        elif self._url and ports.is_direct(self._url) and ports.port_of(self._url) != self._server.port:
            detail = f"{profile.env.path} puts the API server on port {self._server.port}, not at {self._url}."
            faults.append(Fault(detail, profile.layout.rerun))
        return Check.of("env", faults, ".env switches the API server on.", means="drifted" if is_ours else "degraded")

    def _aiohttp_check(self) -> Check | Skipped:
        if self.is_up:
            return Check.of("aiohttp", [], "The API server has aiohttp.")
        ask = partial(interpreter.lacks, package="aiohttp", timeout=self._deadline.left)
        hermes = self._profile.hermes
        is_missing = ask(hermes) if hermes else None
        if hermes is None or is_missing is None:
            return Skipped("aiohttp", "Hermes' own Python was not found; hermes_python can name it")
        detail = f"aiohttp is missing from {hermes.python}, so the gateway has no API server."
        fault = Fault(detail, "Install aiohttp into that environment.")
        return Check.of("aiohttp", [fault] if is_missing else [], "Hermes has aiohttp.")

    def _key_check(self) -> Check | Skipped:
        if faults := list(self._server.key_faults()):
            return Check.of("api_key", faults, "")
        if self._is_our_port is None and self.is_up:
            return Skipped("api_key", f"the system does not show whose port {self._url} is, so no key was sent")
        answer = self._models.result() if self._models and self.is_up else None
        if not isinstance(answer, http.Reply):
            return Skipped("api_key", "it needs a key, and a gateway of this account that answers")
        if answer.status in (401, 403):
            source = self._profile.layout if self._server.may_have_key else self._profile.gateway_layout
            detail = f"Key rejected: the gateway at {self._url} does not accept {KEY} from {source.env}."
            fix = f"It reads the key once, or is another profile's. {restart_advice(self._profile.gateway_layout)}"
            faults = [Fault(detail, fix)]
        elif answer.status != 200:
            faults = [Fault(f"{self._url}/v1/models answered HTTP {answer.status}.", "See the gateway's log.")]
        return Check.of("api_key", faults, "The gateway accepts the key.")

    def _profile_check(self) -> Check | Skipped:
        fix = "Stop that gateway, or give this profile another port with gateway_url."
        if self._is_our_port is False and self.is_up:
            detail = f"The port of {self._url} belongs to another account, which got no key."
            return Check.of("profile", [Fault(detail, fix)], "")
        models, details = (_body(probe) for probe in (self._models, self._details))
        listed = models.get("data")
        if not (self.is_up and isinstance(listed, list) and listed):
            return Skipped("profile", "it needs a gateway that accepts the key")
        layout, running = self._profile.layout, self._profile.gateway
        found = as_object(listed[0]).get("id")
        faults = []
        if found != (self._server.setting("model_name") or layout.profile or "hermes-agent"):
            faults.append(Fault(f"The gateway at {self._url} is that of another profile, {found!s:.64}.", fix))
        elif running and details.get("pid", running.pid) != running.pid:
            faults.append(Fault(f"The gateway at {self._url} is not this profile's, pid {running.pid}.", fix))
        return Check.of("profile", faults, "The gateway is this profile's.")


def _body(probe: Probe[Answer] | None) -> dict[str, object]:
    answer = probe.result() if probe else None
    return answer.body if isinstance(answer, http.Reply) and answer.status == 200 else {}


def _is_our_port(url: str) -> bool | None:
    """The key opens a terminal, so it goes only to a port that is seen to be this account's."""
    return system.is_our_port(urlsplit(url).hostname or "", ports.port_of(url))
