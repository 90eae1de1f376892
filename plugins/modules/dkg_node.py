#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: dkg_node
short_description: Install, configure, run and remove an account's DKG node
version_added: 1.0.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Writes a config where there is none, and runs the node, by itself or under the account's service manager.
  - A config that this module wrote follows O(port), O(public_name) and O(auto_update), and its node is restarted for
    that. Any other config is never edited, and a difference is a warning.
  - Creates C(agent-context), the graph of the agents' memory, as a private one, before the node's UI can create it.
  - Wallet keys and the node's token are never returned or copied. The token is sent only to the node itself.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._node
  - dkg.fleet._node.commands
attributes:
  check_mode:
    support: full
    details: Asks the service manager for the state, and C(dkg) and C(node) for their versions.
  diff_mode:
    support: full
  idempotent:
    support: full
    details: Except for O(state=restarted).
options:
  state:
    description:
      - V(configured) makes sure of a config, and leaves the node running or not, as it is.
      - V(started) also starts the node, waits until it answers, and funds it.
      - V(restarted) is V(started), with a stop first if the node is running.
      - V(stopped) stops the node and removes its service, so that no reboot starts it. It writes no config.
      - V(absent) also removes the C(dkg) command, if this module installed it. The DKG home always stays.
      - V(restarted) and V(absent) were added in 1.1.0.
    type: str
    choices: [configured, started, restarted, stopped, absent]
    default: started
  service:
    description:
      - Whether a running node is a systemd user unit or a launchd agent. One that was started by hand is taken over.
      - A node that a unit could not start again, or that something else runs, is left as it is, with a warning.
      - If unset, a service that is there stays, and none is installed. The role C(dkg_node) passes V(true) by default.
    type: bool
    version_added: 1.1.0
  linger:
    description:
      - With O(service) under systemd, turn on linger, so that the node outlives a logout and starts at boot.
      - Linger serves the whole account, so it is never turned off again.
    type: bool
    default: false
    version_added: 1.1.0
  network:
    description:
      - The network of a new node; V(mainnet-gnosis) if unset.
      - An existing node keeps its own, with a warning if another was asked for.
    type: str
    choices: [mainnet-gnosis, mainnet-base, testnet]
  port:
    description: The API port. If unset, a new node gets V(9200) and an existing one keeps its own.
    type: int
  public_name:
    description:
      - The name that the node announces to the network.
      - If unset, a new node gets C(dkg-node-) and eight hexadecimal digits, and an existing one keeps its own.
    type: str
  auto_update:
    description:
      - Whether the node updates itself. O(cli_version) turns that off.
      - If both are unset, a new node does, and an existing one goes on as it is.
    type: bool
    version_added: 1.1.0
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
      - A node that runs another version, older or newer, is restarted, and must then report this one.
      - If unset, nothing is installed.
    type: str
  timeout:
    description: Seconds to wait for the node to answer, or to end.
    type: float
    default: 60
  _port_shared_with:
    description: Private. The role passes the other accounts to which its variables give the same port.
    type: list
    elements: str
    default: []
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
version:
  description: The version that the running node reports. Null if it does not run, or if check mode cannot tell.
  returned: success
  type: str
  version_added: 1.1.0
service:
  description: How the node's service stands after the task.
  returned: success
  type: dict
  version_added: 1.1.0
  contains:
    state:
      description: V(off), V(running), V(failing), V(stopped), V(next_login) or V(no_manager).
      type: str
    outlives_logout:
      description: Whether the account lingers, so that the service runs with nobody logged in.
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

from dataclasses import fields

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._node.commands import Commands
from ..module_utils._node.config import NETWORKS
from ..module_utils._node.funding import DEFAULT_FAUCET_URL
from ..module_utils._node.lifecycle import converge
from ..module_utils._node.observed import STATES, Wanted
from ..module_utils._setup.module import COMMON_OPTIONS, Outcome, run

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    "state": {"type": "str", "choices": list(STATES), "default": "started"},
    "service": {"type": "bool"},
    "linger": {"type": "bool", "default": False},
    "dkg_home": {"type": "str"},
    "network": {"type": "str", "choices": list(NETWORKS)},
    "port": {"type": "int"},
    "public_name": {"type": "str"},
    "auto_update": {"type": "bool"},
    "fund": {"type": "bool", "default": True},
    "faucet_url": {"type": "str", "default": DEFAULT_FAUCET_URL},
    "cli_version": {"type": "str"},
    "bin_dirs": {"type": "list", "elements": "str", "default": []},
    "timeout": {"type": "float", "default": 60},
    "_port_shared_with": {"type": "list", "elements": "str", "default": []},
}


def manage(module: AnsibleModule) -> Outcome:
    options = {name.lstrip("_"): value for name, value in module.params.items()}
    wanted = Wanted(**{option.name: options[option.name] for option in fields(Wanted)})
    return Outcome.of_plan(converge(wanted, Commands.of(module), check_mode=module.check_mode))


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), manage)


if __name__ == "__main__":
    main()
