#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: hermes_adapter
short_description: Connect a Hermes profile to the machine's DKG node, or take the connection out
version_added: 1.0.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Installs the memory provider and the C(dkg-node) skill, writes C(dkg.json), selects the provider in C(config.yaml),
    switches the gateway's API server on in C(.env), and registers with the node, all in one module run.
  - Every other byte of those two files stays. One that cannot be edited safely is refused before the first write.
  - A profile that C(dkg hermes setup) made is taken over, with its record of the first provider.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.converges
  - dkg.fleet._agents.hermes_adapter
seealso:
  - module: dkg.fleet.dkg_adapter
  - module: dkg.fleet.hermes_health
"""

EXAMPLES = r"""
- name: Make the DKG node the memory of the default profile, and let it message other nodes
  dkg.fleet.hermes_adapter:
    config:
      allow_messaging: true

- name: Give another profile the tools alone, and leave it its own provider
  dkg.fleet.hermes_adapter:
    profile: research
    register_with_node: false
    config:
      memory_mode: tools-only

- name: Let Prismer hand tasks to Hermes
  dkg.fleet.hermes_adapter:
    mode_b:
      enabled: true

- name: Take it all out again
  dkg.fleet.hermes_adapter:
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
hermes_home:
  description: The profile's folder.
  returned: success
  type: str
provider_swap:
  description: While dkg is selected in place of another provider, that one's record. Otherwise null.
  returned: success
  type: dict
  contains:
    previous_provider:
      description: The latest provider that was replaced, which is the one that comes back.
      type: str
    backup_path:
      description: The copy of C(config.yaml) that still selects it.
      type: str
backup_path:
  description: The copy of the original C(config.yaml), or null. In check mode, a name that the copy could get.
  returned: success
  type: str
  sample: /home/dev/.hermes/config.yaml.bak.1780306200000
gateway_url:
  description: Where the node's chat goes, or null.
  returned: success
  type: str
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
  description: How our edits of C(config.yaml) were undone. V(backup-file) is for a file that no longer parses.
  returned: success
  type: str
  choices: [surgical, backup-file, noop]
restart_needed:
  description: Whether the profile's gateway is running, and started before a change that it reads only once.
  returned: success
  type: bool
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._agents.modules import adapter_spec, converge
from ..module_utils._setup.module import run


def main() -> None:
    run(AnsibleModule(adapter_spec("hermes"), supports_check_mode=True), lambda module: converge(module, "hermes"))


if __name__ == "__main__":
    main()
