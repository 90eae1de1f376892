#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: dkg_health
short_description: Find out whether an account's agents have their memory and chat, and what mends it if not
version_added: 2.0.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Compares the files with what was installed, and asks the node and whatever of each agent runs, all side by side
    and in one module run.
  - Costs no model call. Unless it is asked to prune or to load the release, it writes only Python's cache of that.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.read_only
  - dkg.fleet._agents.health
seealso:
  - module: dkg.fleet.dkg_adapter
"""

EXAMPLES = r"""
- name: Fail unless all is well with three agents
  dkg.fleet.dkg_health:
    agents: [prime, claude, {name: hermes, profile: research}]
    require: [ready, idle]
"""

RETURN = r"""
agents:
  description:
    - One result for each of O(agents), in their order.
    - Each has all that the agent's own module returns, such as M(dkg.fleet.prime_health).
  returned: unless the options or the account are refused
  type: list
  elements: dict
  contains:
    agent:
      description: Its name.
      type: str
    status:
      description: V(idle) is all well with nothing running. V(drifted) is files that are not as installed.
      type: str
      choices: [ready, idle, degraded, drifted, disconnected, absent]
    checks:
      description: Each has a C(name) and C(ok), and for people to read a C(detail) and, if it failed, a C(fix).
      type: list
      elements: dict
    agent_found:
      description: False for an agent that O(agents[].only_if_installed) has left out.
      returned: only then
      type: bool
    failed:
      description: Whether it could not be examined, or its status is not in O(require). Then C(msg) says why.
      type: bool
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._agents.modules import health_spec, report
from ..module_utils._setup.module import run


def main() -> None:
    run(AnsibleModule(health_spec(), supports_check_mode=True), report)


if __name__ == "__main__":
    main()
