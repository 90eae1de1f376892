# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

"""The options of the agents' modules, made from the table that their argument specs come from."""

from __future__ import annotations

import json

from ..module_utils._agents.options import adapter_options, health_options
from ..module_utils._agents.table import AGENTS
from ..module_utils._shared.text import Json


def _fragment(options: Json, module_added: str) -> str:
    return json.dumps({"options": _documented(options, module_added)})


def _documented(options: Json, module_added: str) -> Json:
    documented = {}
    for name, option in options.items():
        documented[name] = page = {key: value for key, value in option.items() if key not in ("options", "no_log")}
        if "options" in option:
            page["suboptions"] = _documented(option["options"], module_added)
        if page.get("version_added", "") <= module_added:
            page.pop("version_added", None)
    return documented


class ModuleDocFragment:
    DOCUMENTATION = "options: {}"
    ADAPTER: str
    HEALTH: str
    PRIME: str


# Set from outside, since ansible-test reads each attribute in the class as a literal.
ModuleDocFragment.ADAPTER = _fragment(adapter_options(None), "2.0.0")
ModuleDocFragment.HEALTH = _fragment(health_options(None), "2.0.0")
ModuleDocFragment.PRIME = _fragment(AGENTS["prime"].location, "1.0.0")
for _name, _agent in AGENTS.items():
    setattr(ModuleDocFragment, f"{_name.upper()}_ADAPTER", _fragment(adapter_options(_name), _agent.version_added))
    setattr(ModuleDocFragment, f"{_name.upper()}_HEALTH", _fragment(health_options(_name), _agent.version_added))
