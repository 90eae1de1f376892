#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: prime_adapter
short_description: Connect Prime Agent to the machine's DKG node, or take the connection out
version_added: 1.0.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Installs the extension and the kernel skill, writes C(dkg.json), adds one item to C(extensions) in Prime Agent's
    C(settings.json), and registers with the node, all in one module run.
  - Every other byte of C(settings.json) stays. A file that cannot be edited safely is refused before the first write.
  - A node that is down, or a missing token, gives a warning and never a failure. The next run completes the job.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.converges
  - dkg.fleet._agents.prime_adapter
seealso:
  - module: dkg.fleet.dkg_adapter
  - module: dkg.fleet.prime_health
"""

EXAMPLES = r"""
- name: Connect Prime Agent, with the token and the port of this user's node
  dkg.fleet.prime_adapter:

- name: Let the agent import the user's notes, and store no conversations
  dkg.fleet.prime_adapter:
    config:
      memory_mode: tools-only
      import_roots: [~/notes]

- name: Take it all out again
  dkg.fleet.prime_adapter:
    state: absent
"""

RETURN = r"""
status:
  description: V(degraded) is installed, but kept from working by something that a warning names.
  returned: success
  type: str
  choices: [configured, degraded, disconnected, absent]
user:
  description: The account that was acted for.
  returned: success
  type: str
steps:
  description: What was done, or in check mode would be. For people to read; the wording may change.
  returned: success, or a failure after the first step
  type: list
  elements: str
backup_path:
  description: The copy of the original C(settings.json), or null. In check mode, a name that the copy could get.
  returned: success
  type: str
  sample: /home/dev/.prime/agent/settings.json.bak.1786527000125
displaced:
  description: The developer's values that this run replaced. Each is recorded, and V(absent) puts the latest back.
  returned: success
  type: list
  elements: dict
  contains:
    file:
      description: The file that held it.
      type: str
    key:
      description: The setting.
      type: str
    value:
      description: What it was.
      type: str
restore:
  description: How our entry was taken out. V(backup-file) is the fallback for settings that no longer parse.
  returned: success
  type: str
  choices: [surgical, backup-file, noop]
service:
  description: How the service stands after the run.
  returned: success
  type: dict
  version_added: 1.1.0
  contains:
    state:
      description:
        - V(next_login) means that the account's service manager does not run now, and V(no_manager) that there is none.
        - V(failing) keeps ending, V(stopped) was masked by the developer, and V(off) is not wanted.
      type: str
      choices: [running, next_login, no_manager, failing, stopped, "off"]
    outlives_logout:
      description: Whether the account lingers, so that the service also runs while the developer is logged out.
      type: bool
node_restart_needed:
  description: Whether C(auth.token) has changed since the node started, so that its chat may present an old token.
  returned: when O(state=present)
  type: bool
  version_added: 1.1.0
reload_needed:
  description: The ids of the live sessions that run other code than is now wanted, until they are reloaded.
  returned: success
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._agents.modules import adapter_spec, converge
from ..module_utils._setup.module import run


def main() -> None:
    run(AnsibleModule(adapter_spec("prime"), supports_check_mode=True), lambda module: converge(module, "prime"))


if __name__ == "__main__":
    main()
