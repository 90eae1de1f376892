#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: dkg_node_backup
short_description: Back up and restore a DKG node's identity
version_added: 1.1.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Encrypts the node's peer key, wallets and tokens on the host with C(openssl cms), and stores them on the controller.
    No key crosses the wire or reaches a log in clear. The node's config and its memory are not included.
  - A restore opens the backup on the controller, and encrypts it again to a one-time key that the host makes. So the
    private key never leaves the controller.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._node
attributes:
  check_mode:
    support: full
    details: With O(state=restored), it proves that the backup opens.
  diff_mode:
    support: full
  idempotent:
    support: full
requirements:
  - C(openssl) with the C(cms) command on the host, and for a restore on the controller too
options:
  state:
    description:
      - V(saved) adds a backup to O(dest), unless a whole one there has the same keys and recipients. It fails if a key
        on the host is missing, empty or cut short.
      - V(restored) writes those of the backup's files that the DKG home lacks. It refuses a home with another identity.
    type: str
    choices: [saved, restored]
    default: saved
  recipients:
    description:
      - Certificates of RSA keys, as PEM text. The private key of any one of them opens the backup.
      - Required for O(state=saved).
    type: list
    elements: str
  dest:
    description:
      - A folder on the controller, for this node alone. No file in it is ever changed or deleted.
      - Required for O(state=saved).
    type: str
  src:
    description:
      - A backup on the controller, or a folder in which all are of one identity.
      - Of a folder, the newest that opens and is whole is taken, with a warning for each newer one.
      - Required for O(state=restored).
    type: str
  private_key:
    description:
      - The file on the controller with a recipient's private key. It may be encrypted with Ansible Vault.
      - Required for O(state=restored).
    type: str
  passphrase:
    description: Of O(private_key), if it has one. It stays on the controller.
    type: str
  _exchange:
    description: Private. What the action plugin has for the host.
    type: dict
    default: {}
"""

EXAMPLES = r"""
# openssl req -x509 -newkey rsa:4096 -subj /CN=dkg-backup -keyout backup.key -out backup.crt
- name: Back up the node's identity
  dkg.fleet.dkg_node_backup:
    recipients:
      - "{{ lookup('ansible.builtin.file', 'backup.crt') }}"
    dest: backups/{{ inventory_hostname }}

- name: Put it into a new home, before that node's first start
  dkg.fleet.dkg_node_backup:
    state: restored
    src: backups/{{ inventory_hostname }}
    private_key: backup.key
    dkg_home: ~/.dkg-restored
"""

RETURN = r"""
file:
  description: The backup on the controller. Null if the node has no keys yet, or if check mode would write one.
  returned: success
  type: str
agent_address:
  description: The address of the identity's first operational wallet.
  returned: success
  type: str
steps:
  description: What was done, or would be in check mode. For people to read; the wording may change.
  returned: success
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._node import backup
from ..module_utils._node.config import managed_home
from ..module_utils._setup.account import Account
from ..module_utils._setup.module import COMMON_OPTIONS, Outcome, run

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    "dkg_home": {"type": "str"},
    "state": {"type": "str", "choices": ["saved", "restored"], "default": "saved"},
    "recipients": {"type": "list", "elements": "str"},
    # The action plugin keeps these four on the controller.
    "dest": {"type": "str"},
    "src": {"type": "str"},
    "private_key": {"type": "str", "no_log": False},
    "passphrase": {"type": "str", "no_log": True},
    "_exchange": {"type": "dict", "default": {}},
}


def manage(module: AnsibleModule) -> Outcome:
    params, exchange, check_mode = module.params, module.params["_exchange"], module.check_mode
    dkg_home = managed_home(Account.current(params["user"]), params["dkg_home"])
    if params["state"] == "saved":
        return Outcome.of_plan(backup.save(dkg_home, params["recipients"], exchange["stored"], check_mode=check_mode))
    plan = backup.restore(dkg_home, exchange["outline"], exchange.get("message"), check_mode=check_mode)
    plan.notes += exchange["warnings"]  # the controller's, which name the host when they are given here
    return Outcome.of_plan(plan)


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), manage)


if __name__ == "__main__":
    main()
