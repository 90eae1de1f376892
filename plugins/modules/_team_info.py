#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _team_info
short_description: Private to the playbooks - read who a node is, and who is in the graphs that it curates
version_added: 1.1.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Private to the playbook C(team), and may change in any release.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.read_only
  - dkg.fleet._node
options:
  curated:
    description: The graphs that this node is to curate.
    type: list
    elements: str
    default: []
  left:
    description: The graphs that those are moved from.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Read the curator
  dkg.fleet._team_info:
    curated: [acme-platform]
"""

RETURN = r"""
unavailable:
  description: Why the node cannot be asked. Nothing else is returned then.
  returned: if the node is down
  type: str
address:
  description: The node's agent address, in lower case.
  returned: success
  type: str
peer_id:
  description: Its peer id.
  returned: success
  type: str
multiaddrs:
  description: Where it listens.
  returned: success
  type: list
  elements: str
recorded:
  description: For each of O(curated) and O(left), the nodes that earlier runs admitted.
  returned: success
  type: dict
agents:
  description: For each connected agent of the account, its C(team_graphs).
  returned: success
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._node.config import managed_home
from ..module_utils._setup.account import Account
from ..module_utils._setup.module import COMMON_OPTIONS, Outcome, run
from ..module_utils._team.info import describe

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    "dkg_home": {"type": "str"},
    "curated": {"type": "list", "elements": "str", "default": []},
    "left": {"type": "list", "elements": "str", "default": []},
}


def look(module: AnsibleModule) -> Outcome:
    options = module.params
    account = Account.current(options["user"])
    dkg_home = managed_home(account, options["dkg_home"])
    found = describe(account, dkg_home, options["curated"], options["left"])
    return Outcome({"changed": False, **found})


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), look)


if __name__ == "__main__":
    main()
