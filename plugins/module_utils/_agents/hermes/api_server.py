"""The gateway's API server, through which the node's chat reaches Hermes: its address, its key, and what it lacks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..._setup import redaction
from ..._setup.checks import Check
from ..._setup.engine import Step
from ..._setup.resources import Part, Resource
from ..._shared.address import MINIMUM_LENGTH
from ..._shared.errors import DkgError, Fault
from ..._shared.text import as_object
from . import env, ports
from .env import ENABLED, KEY, PORT
from .gateway import api_setting, is_shared_url
from .layout import is_loopback
from .profile import ENV_RECORD, Profile

if TYPE_CHECKING:
    from ..._setup.health import Examination

REMOTE_ADVICE = (
    "The gateway is not on loopback, so .env is left alone. Start the node with DKG_HERMES_API_SERVER_KEY set to "
    "that gateway's API_SERVER_KEY."
)
_PLACEHOLDER = "your_api_key_here"  # the others that Hermes knows are too short anyway


@dataclass(frozen=True)
class ApiServer:
    """As the profile has it now."""

    profile: Profile

    @cached_property
    def variables(self) -> dict[str, str]:
        values = {**env.parse(self.profile.env).values, **self.profile.overlay.env}
        redaction.remember(values.get(KEY, "").strip())
        return values

    def setting(self, name: str) -> str:
        extra = as_object(self.profile.settings.get("platforms", "api_server", "extra"))
        return api_setting(name, self.variables, extra)

    @property
    def key(self) -> str:
        """The one that the profile's address takes."""
        shared = self.profile.shared
        return shared.key if shared and shared.takes_default_key else self.setting("key")

    @property
    def may_have_key(self) -> bool:
        return not (self.profile.shared and self.profile.shared.skips_profile_with_key)

    def skipping_faults(self, variables: Mapping[str, str]) -> Iterator[Fault]:
        """Why a shared gateway would leave out a profile with this .env."""
        is_on = variables.get(KEY, "").strip() or ports.is_true(variables.get(ENABLED))
        if is_on and not self.may_have_key:
            detail = (
                f"The shared gateway skips this profile, bots included, as {self.profile.env.path} asks for a port."
            )
            yield Fault(detail, f"Delete {KEY} and {ENABLED} there, and restart the gateway.")

    def chat_obstacles(self) -> Iterator[Fault]:
        """Why the node's UI cannot chat with a profile on a shared gateway. Its memory works all the same."""
        shared, fix = self.profile.shared, "For chat from the node's UI, list default first in hermes_adapter_profiles"
        if shared and not shared.key:
            yield Fault("The shared gateway has no API server, which only the default profile can have.", f"{fix}.")
        elif shared and shared.skips_profile_with_key:
            other = f", or start the node with DKG_HERMES_API_SERVER_KEY set to {KEY} of {shared.layout.env}"
            detail = "The node looks for the gateway's key in this profile's .env, where this Hermes allows none."
            yield Fault(detail, f"{fix}{other if shared.takes_default_key else ''}.")

    @property
    def port(self) -> int:
        return ports.as_port(self.setting("port")) or ports.DEFAULT_PORT

    def key_faults(self) -> Iterator[Fault]:
        """What is wrong with a key that the developer chose, and that is therefore never replaced."""
        path, key = self.profile.env.path, self.setting("key")
        fix = f"Put a plain {KEY} of at least {MINIMUM_LENGTH} characters into {path}, or delete the old one."
        if hidden := env.name_behind_mark(self.profile.env):
            detail = f"{path} starts with a byte order mark (BOM), which can hide {hidden} from Hermes or the node."
            yield Fault(detail, "Save it as UTF-8 without one.")
        if "${" in key or key != env.parse(self.profile.env).values.get(KEY, "").strip():
            yield Fault(f"The node cannot read the gateway's key: it takes only a plain {KEY} from {path}.", fix)
        elif key and (len(key) < MINIMUM_LENGTH or not (key.isascii() and key.isprintable())):
            yield Fault(f"{KEY} in {path} is too short for Hermes, or is not ASCII. It was not replaced.", fix)
        elif key.lower() == _PLACEHOLDER:
            yield Fault(f"{KEY} in {path} is a placeholder, which Hermes refuses. It was not replaced.", fix)


@dataclass(frozen=True)
class WantedApiServer(ApiServer):
    given: Mapping[str, str]  # the addresses in the module's config
    on_host: Mapping[str, str]  # and those in dkg.json
    new_key: str
    shares_machine: bool
    is_needed: bool  # by the node's chat, or by Mode B

    @cached_property
    def url(self) -> str | None:
        """None if chat goes through a bridge alone, or there is none."""
        if not self.is_needed:
            return None
        known = self.given.get("gatewayUrl") or (None if "url" in self.given else self.on_host.get("gatewayUrl"))
        if known is None and "url" in {**self.on_host, **self.given}:
            return None
        if "gatewayUrl" not in self.given and is_shared_url(known, self.profile.layout):
            known = None  # it follows the default profile's port, and ends with the sharing
        if self.profile.shared and (known is None or (is_loopback(known) and ports.is_direct(known))):
            return self.profile.shared.url
        if known and ("gatewayUrl" in self.given or not (is_loopback(known) and ports.is_direct(known))):
            return known
        port = self._own_port(ports.port_of(known) if known else None)
        return known if known and ports.port_of(known) == port else f"http://127.0.0.1:{port}"

    @property
    def is_local(self) -> bool:
        return self.url is not None and is_loopback(self.url)

    @property
    def has_key(self) -> bool:
        return self.is_local and self.may_have_key and bool(KEY in self.changes or self.setting("key"))

    @cached_property
    def changes(self) -> dict[str, str]:
        """A key alone switches the server on, so API_SERVER_ENABLED is left out if .env cannot be edited."""
        if not self.is_local or self._why_left_alone:
            return {}
        if self.profile.shared:
            return self._needed
        needs_switch = not ports.is_true(self.variables.get(ENABLED)) and not self.profile.env.obstacle
        return {**self._needed, **({ENABLED: "true"} if needs_switch else {})}

    @cached_property
    def unwanted(self) -> dict[str, Any]:
        """The part of our record of .env that a profile on a shared gateway must be rid of."""
        record = self.profile.env_record if self.profile.shared else {}
        added = as_object(record.get("added"))
        return record and {
            **record,
            "added": {name: added[name] for name in added if name != KEY or not self.may_have_key},
        }

    def faults(self) -> Iterator[Fault]:
        yield from self.skipping_faults(env.without_ours(self.profile.env, self.unwanted).values)
        if not (self.url and self.is_local and self.may_have_key):
            return
        yield from self.key_faults()
        path, port = self.profile.env.path, ports.port_of(self.url)
        if self._why_left_alone and self._needed:
            lines = (
                f"{name}={'<a long random key>' if name == KEY else value}" for name, value in self._needed.items()
            )
            yield Fault(f"{path} is left alone: {self._why_left_alone}.", f"Set {' and '.join(lines)} there yourself.")
        if self.profile.shared:
            return
        if "${" in self.setting("port") and PORT not in self.changes:
            detail = f"{PORT} comes from a variable, so the gateway may not be at {self.url}."
            yield Fault(detail, f"Give it a plain number in {path}.")
        if "gatewayUrl" in self.given and port in self.profile.other_ports:
            detail = f"Port {port} of gateway_url is also that of the profile in {self.profile.other_ports[port]}."
            yield Fault(detail, "Leave gateway_url unset, and each profile gets a port of its own.")
        if PORT in self.profile.overlay.env and port != self.port:
            detail = f"The administrator's overlay {self.profile.overlay.folder} pins {PORT} to {self.port}."
            yield Fault(detail, "Leave gateway_url unset, or give it that port.")

    @cached_property
    def _needed(self) -> dict[str, str]:
        if not self.may_have_key:
            return {}
        needed = {} if self.setting("key") and not self._has_inherited_key else {KEY: self.new_key}
        is_movable = PORT not in self.profile.overlay.env
        if self.url and ports.is_direct(self.url) and ports.port_of(self.url) != self.port and is_movable:
            needed[PORT] = str(ports.port_of(self.url))
        return needed

    @property
    def _has_inherited_key(self) -> bool:
        return env.is_inherited(self.profile.env_record, self.setting("key"))

    @property
    def _why_left_alone(self) -> str | None:
        if self.profile.overlay.manager:
            return "this Hermes is managed by a package manager"
        return "it is a link, and no key may go into a dotfiles repository" if self.profile.env.is_link else None

    def _own_port(self, recorded: int | None) -> int:
        """The port that the profile has, unless another has the better claim to it."""
        layout, state = self.profile.layout, self.profile.installed.state
        if self._has_inherited_key and self.shares_machine and PORT not in self.profile.overlay.env:
            return ports.unused(layout, self.profile.other_ports, self.shares_machine)  # the original keeps its port
        is_running_as_default = layout.profile is None and self.setting("key")
        is_chosen = self.setting("port") or (is_running_as_default and not recorded)
        port = self.port if is_chosen else recorded
        is_settled = (
            port == recorded and state.is_ours and state.part("profile").get("hermesHome") == str(layout.agent_dir)
        )
        if port and (
            is_settled
            or is_running_as_default
            or PORT in self.profile.overlay.env
            or port not in self.profile.other_ports
        ):
            return port
        return ports.unused(layout, self.profile.other_ports, self.shares_machine)


class EnvSplice(Resource):
    """The lines in .env that switch the API server on. They stay while the profile is only disconnected."""

    def __init__(self, server: WantedApiServer) -> None:
        self._server, self._profile = server, server.profile

    def install(self) -> Part:
        server, file, earlier = self._server, self._profile.env, self._profile.env_record
        record = env.record_for(file, server.changes, earlier) if server.is_local else earlier
        part = Part(self.removals, [" ".join(fault) for fault in server.faults()], undo={ENV_RECORD: record})
        if record and server.may_have_key:
            part.steps += env.add(file, server.changes, record)
        for name, value in env.displaced_by(file, server.changes, earlier).items():
            part.displace(file.path, name, value)
        if server.url and not server.is_local:
            part.notes.append(REMOTE_ADVICE)
        if server.given.get("gatewayUrl") not in (None, server.url):
            part.notes.append(f"gateway_url is not used: a shared gateway serves this profile, at {server.url}.")
        return part

    @property
    def removals(self) -> list[Step]:
        file, record = self._profile.env, self._server.unwanted
        return list(env.take_back(file, record)) if env.without_ours(file, record) != env.parse(file) else []

    def remove(self) -> Part:
        profile = self._profile
        part = Part(list(env.take_back(profile.env, profile.env_record)))
        if not (profile.has_records or profile.env_record) and KEY.encode() in (profile.env.content or b""):
            part.notes_on_change.append(
                f"{KEY} stays in {profile.env.path}, since no record says that it is ours. "
                "Delete it to switch the API server off."
            )
        return part

    def checks(self, _exam: Examination) -> Iterator[Check]:
        file, rerun = self._profile.env, self._profile.layout.rerun
        try:
            holds_key = env.holds_our_key(file, self._profile.env_record)
        except DkgError as error:
            yield Check.of("env", [Fault(str(error), f"Mend {file.path}.")], "", means="drifted")
            return
        if holds_key and env.is_exposed(file):
            fault = Fault(f"{file.path} holds the gateway's key, and others can read it.", rerun)
            yield Check.of("modes", [fault], "", means="drifted")
