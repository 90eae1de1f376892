#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: codex_health
short_description: Find out whether Codex has its memory, and what mends it if not
version_added: 1.1.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Also says when hooks are switched off or not yet trusted, and when upstream's unguarded server is there too.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.read_only
  - dkg.fleet._agents.codex_health
notes:
  - Starts the hook and the server as the agent does, and so writes Python's cache of the release's code.
seealso:
  - module: dkg.fleet.dkg_health
  - module: dkg.fleet.codex_adapter
"""

EXAMPLES = r"""
- name: Fail unless all is well
  dkg.fleet.codex_health:
    require: [ready, idle]
"""

RETURN = r"""
status:
  description: V(idle) is all well, but no session has called the hooks yet. Untrusted hooks make it V(degraded).
  returned: success, or a failure of O(require)
  type: str
  choices: [ready, idle, degraded, drifted, disconnected, absent]
flags:
  description:
    - What is worth knowing and is no part of the status.
    - V(outdated) is another release than the controller's. V(paused) is a developer who has paused storing.
    - V(noncompliant) is a policy in force that is not what the role's variables and C(dkg_policy) say for this host.
  returned: success, or a failure of O(require)
  type: list
  elements: str
flag_reasons:
  description: For each of RV(flags), a sentence for people.
  returned: success, or a failure of O(require)
  type: dict
versions:
  description: Of the C(collection) that installed the adapter, the C(agent) and the C(node). Each is null if unknown.
  returned: success, or a failure of O(require)
  type: dict
policy:
  description: The keys of C(dkg.json) as the agent applies them, less the token. Empty if it is not connected.
  returned: success, or a failure of O(require)
  type: dict
user:
  description: The account that was examined.
  returned: success, or a failure of O(require)
  type: str
checks:
  description: Each has a C(name) and C(ok), and for people to read a C(detail) and, if it failed, a C(fix).
    A failure that leaves the status alone has C(advice).
  returned: success, or a failure of O(require)
  type: list
  elements: dict
skipped_checks:
  description: The checks that could not be made, each with a C(name) and a C(reason).
  returned: success, or a failure of O(require)
  type: list
  elements: dict
installed_in:
  description: Every folder of this account in which this agent's adapter is installed, whichever one was examined.
  returned: success, or a failure of O(require)
  type: list
  elements: str
teams:
  description: For each of C(team_graphs) that the node is in, its own C(address), the C(curator) and the C(members).
  returned: if the agent has C(team_graphs) and the node answers
  type: dict
  version_added: 1.1.0
unsent_turns:
  description: How many turns and facts wait in the store for the node.
  returned: success, or a failure of O(require)
  type: int
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._agents.modules import health_spec, report
from ..module_utils._setup.module import run


def main() -> None:
    run(AnsibleModule(health_spec("codex"), supports_check_mode=True), lambda module: report(module, "codex"))


if __name__ == "__main__":
    main()
