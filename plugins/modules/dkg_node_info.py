#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: dkg_node_info
short_description: Describe an account's DKG node
version_added: 1.1.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Gives the node's versions, addresses, peer id and service state. An account without a node is no failure.
  - Asks the node only for its public status. No token or key is returned or sent.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.read_only
  - dkg.fleet._node
  - dkg.fleet._node.commands
attributes:
  diff_mode:
    details: This module changes nothing.
"""

EXAMPLES = r"""
- name: Look at the node
  dkg.fleet.dkg_node_info:
  register: node

- name: Show who it is
  ansible.builtin.debug:
    msg: "{{ node.agent_address }} runs {{ node.versions.node }} as {{ node.peer_id }}"
  when: node.answers
"""

RETURN = r"""
dkg_home:
  description: The node's folder.
  returned: success
  type: str
configured:
  description: Whether there is a config. If not, RV(daemon_url), RV(name) and RV(network) are null.
  returned: success
  type: bool
running:
  description: Whether the node runs, which includes booting and waiting for its supervisor's next try.
  returned: success
  type: bool
answers:
  description: Whether its API answers.
  returned: success
  type: bool
daemon_url:
  description: The address at which the node answers, or will once it is started.
  returned: success
  type: str
name:
  description: The name that it announces.
  returned: success
  type: str
network:
  description: The network in its config.
  returned: success
  type: str
peer_id:
  description: Null unless it answers.
  returned: success
  type: str
multiaddrs:
  description: Where peers reach it. Empty unless it answers.
  returned: success
  type: list
  elements: str
agent_address:
  description: The address of its first operational wallet. Null before its first start.
  returned: success
  type: str
wallet_addresses:
  description: Of all its wallets, the admin wallet's first.
  returned: success
  type: list
  elements: str
versions:
  description: Each is null where it is not known.
  returned: success
  type: dict
  contains:
    node:
      description: As the running node reports it.
      type: str
    cli:
      description: Of the C(dkg) command.
      type: str
    nodejs:
      description: Of Node.js.
      type: str
service:
  description: Its C(state) and C(outlives_logout), as M(dkg.fleet.dkg_node) returns them.
  returned: success
  type: dict
backed_up:
  description: Whether M(dkg.fleet.dkg_node_backup) has saved the keys as they are now.
  returned: success
  type: bool
unmet_requirements:
  description: What keeps the C(dkg) command from being installed, each with its remedy.
  returned: success
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._node.commands import Commands
from ..module_utils._node.info import describe
from ..module_utils._setup.module import COMMON_OPTIONS, Outcome, run

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    "dkg_home": {"type": "str"},
    "bin_dirs": {"type": "list", "elements": "str", "default": []},
}


def report(module: AnsibleModule) -> Outcome:
    return Outcome(describe(Commands.of(module)))


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), report)


if __name__ == "__main__":
    main()
