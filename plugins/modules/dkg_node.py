#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: dkg_node
short_description: Configure, start and stop an account's DKG node
version_added: 1.0.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Writes a config where there is none, and drives the C(dkg) command. An existing config is never edited.
  - Wallet keys and the node's token are never returned, copied or sent anywhere.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
attributes:
  check_mode:
    support: full
    details: Runs nothing but C(dkg --version) and C(node --version), and those only for O(cli_version).
  diff_mode:
    support: full
  idempotent:
    support: full
options:
  state:
    description:
      - V(configured) makes sure of a config, and leaves the node running or not, as it is.
      - V(started) also starts the node, waits until it answers, and funds it.
      - V(stopped) stops the node, and writes no config.
    type: str
    choices: [configured, started, stopped]
    default: started
  dkg_home:
    description:
      - The node's folder, absolute or starting with C(~/).
      - The default is E(DKG_HOME) in the task's environment, else C(~/.dkg).
    type: str
  network:
    description:
      - The network of a new node; V(mainnet-gnosis) if unset.
      - An existing node keeps its own, with a warning if another was asked for.
    type: str
    choices: [mainnet-gnosis, mainnet-base, testnet]
  port:
    description: The API port of a new node; V(9200) if unset. An existing node keeps its own, likewise.
    type: int
  public_name:
    description:
      - The name that a new node announces to the network. An existing node keeps its own, likewise.
      - If unset, C(dkg-node-) and eight hexadecimal digits.
    type: str
  fund:
    description: Have the faucet fund each wallet of a started testnet node once. A failure is only a warning.
    type: bool
    default: true
  faucet_url:
    description: Where to ask for funds. It is called directly, with no proxy.
    type: str
    default: https://euphoria.origin-trail.network/faucet/fund
  cli_version:
    description:
      - An exact version of the C(dkg) command. If the account has none or another, npm installs it in C(~/.local).
      - That needs Node.js 22.13 or a later 22, or 23.4 or later, which is checked first.
      - If unset, nothing is installed.
    type: str
  bin_dirs:
    description: Folders to search for C(dkg), C(node) and C(npm), after C(~/.local/bin) and before the task's E(PATH).
    type: list
    elements: str
    default: []
  timeout:
    description: Seconds to wait for the node to answer, or to end.
    type: float
    default: 60
"""

EXAMPLES = r"""
- name: Run a testnet node, and fund its wallets
  dkg.fleet.dkg_node:
    network: testnet
  register: node

- name: Stop it
  dkg.fleet.dkg_node:
    state: stopped

- name: Install the command, and prepare a second node without starting it
  dkg.fleet.dkg_node:
    state: configured
    cli_version: 10.0.18
    dkg_home: ~/.dkg-base
    network: mainnet-base
    port: 9201
"""

RETURN = r"""
daemon_url:
  description: The address at which the node answers, or will once it is started.
  returned: success
  type: str
  sample: http://127.0.0.1:9200
started:
  description: Whether the node is running after the task, whoever started it.
  returned: success
  type: bool
funded_wallets:
  description: The addresses that the faucet funded in this run. Empty in check mode.
  returned: success
  type: list
  elements: str
steps:
  description: What was done, or would be in check mode. For people to read; the wording may change.
  returned: success, or after a failure that followed a change
  type: list
  elements: str
"""

import os
from dataclasses import fields

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._engine.account import Account
from ..module_utils._engine.module import COMMON_OPTIONS, Outcome, run
from ..module_utils._install.node_access import find_dkg_home
from ..module_utils._node.commands import Commands
from ..module_utils._node.config import NETWORKS
from ..module_utils._node.funding import DEFAULT_FAUCET_URL
from ..module_utils._node.lifecycle import Wanted, converge

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    "state": {"type": "str", "choices": ["configured", "started", "stopped"], "default": "started"},
    "dkg_home": {"type": "str"},
    "network": {"type": "str", "choices": list(NETWORKS)},
    "port": {"type": "int"},
    "public_name": {"type": "str"},
    "fund": {"type": "bool", "default": True},
    "faucet_url": {"type": "str", "default": DEFAULT_FAUCET_URL},
    "cli_version": {"type": "str"},
    "bin_dirs": {"type": "list", "elements": "str", "default": []},
    "timeout": {"type": "float", "default": 60},
}


def manage(module: AnsibleModule) -> Outcome:
    params = module.params
    wanted = Wanted(**{option.name: params[option.name] for option in fields(Wanted)})
    account = Account.current(params["user"])
    # A source checkout's ~/.dkg-dev is the developer's to manage, unless it is named.
    dkg_home = find_dkg_home(account, params["dkg_home"] or os.environ.get("DKG_HOME") or "~/.dkg")
    bin_dirs = [account.expand(folder, "A folder in bin_dirs") for folder in params["bin_dirs"]]
    plan = converge(wanted, Commands(module, account.home, dkg_home, bin_dirs), check_mode=module.check_mode)
    return Outcome.of_plan(plan)


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), manage)


if __name__ == "__main__":
    main()
