#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: dkg_adapter
short_description: Connect an account's agents to its memory and its DKG node, or take the connection out
version_added: 2.0.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Installs one release for the account and a loader for each agent, writes each C(dkg.json), adds our entries to the
    agents' settings, and registers with the node, all in one module run.
  - Connected agents that are not listed move to the same release, and none of their settings change.
  - An agent that is refused or fails does not hold up the others. The task then fails, and names it.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.converges
  - dkg.fleet._agents.adapter
seealso:
  - module: dkg.fleet.dkg_health
"""

EXAMPLES = r"""
- name: Connect three agents, and keep the clients' work out of memory
  dkg.fleet.dkg_adapter:
    agents: [prime, claude, codex]
    config:
      exclude_paths: [~/clients/*]

- name: Connect two Hermes profiles, and take Codex out
  dkg.fleet.dkg_adapter:
    agents:
      - hermes
      - name: hermes
        profile: research
        register_with_node: false
        config:
          memory_mode: tools-only
      - name: codex
        state: absent
"""

RETURN = r"""
agents:
  description:
    - One result for each of O(agents), in their order.
    - Each has all that the agent's own module returns, such as M(dkg.fleet.prime_adapter).
  returned: unless the options or the account are refused
  type: list
  elements: dict
  contains:
    agent:
      description: Its name.
      type: str
    status:
      description: V(degraded) is installed, but kept from working by something that a warning names.
      type: str
      choices: [configured, degraded, disconnected, absent]
    changed:
      description: Whether anything was done. What is done for the whole account counts for one of its agents.
      type: bool
    steps:
      description: What was done, or in check mode would be. For people to read; the wording may change.
      type: list
      elements: str
    agent_found:
      description: False for an agent that O(agents[].only_if_installed) has left out.
      returned: only then
      type: bool
    failed:
      description: Whether it was refused or has failed. Then C(msg) says why.
      type: bool
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._agents.modules import adapter_spec, converge
from ..module_utils._setup.module import run


def main() -> None:
    run(AnsibleModule(adapter_spec(), supports_check_mode=True), converge)


if __name__ == "__main__":
    main()
