"""Whether the installed Hermes is one that we know, and whether it can read the profile's config.yaml."""

from __future__ import annotations

from ..._edit.yaml_document import YamlDocument
from ..._health.checks import Check, Skipped, no_agent
from ..._runtime.errors import Fault
from .machine import Machine

NO_AGENT = no_agent(
    "Hermes",
    "https://github.com/NousResearch/hermes-agent says how to install it, and hermes_python can name its interpreter",
)

_OLDEST, _FIRST_UNKNOWN = (0, 18, 2), (0, 22)


def version_check(machine: Machine) -> Check | Skipped:
    hermes = machine.hermes
    if hermes is None:
        return NO_AGENT
    if not (version := hermes.version):
        return Skipped("agent_version", f"the Hermes on {hermes.python} does not state its version")
    faults = []
    if hermes.is_at_least(_FIRST_UNKNOWN):
        fix = "See that `hermes dkg status` works, and look for a newer dkg.fleet."
        faults.append(Fault(f"Hermes {version} is newer than any that this release knows.", fix))
    elif not hermes.is_at_least(_OLDEST):
        faults.append(Fault(f"Hermes {version} is older than any that was tried, and may not load us.", "Update it."))
    return Check.of("agent", faults, f"Hermes {version} runs on {hermes.python}.", means=None)


def repeated_key(machine: Machine) -> Fault | None:
    """Earlier releases take the last of the two."""
    parsed, path = machine.settings.parsed, machine.layout.settings
    if not (isinstance(parsed, YamlDocument) and (repeat := parsed.repeated_key())):
        return None
    who = "This Hermes ignores" if is_strict(machine) else "The latest releases of Hermes will ignore"
    return Fault(f"{who} all of {path}, {repeat}.", "Merge the two.")


def is_strict(machine: Machine) -> bool:
    return bool(machine.hermes and machine.hermes.refuses_repeated_keys)
