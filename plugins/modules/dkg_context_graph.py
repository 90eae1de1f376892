#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: dkg_context_graph
short_description: Make a node the curator or a member of a team's private graph
version_added: 1.1.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Without O(curator), this node is the curator. It creates the graph, and admits O(members).
  - To remove one, the curator moves the team to a fresh graph with all of its facts, and the others have to join that.
  - With O(curator), this node asks to join, or brings its own member list up to O(members).
  - A team takes a run on the curator, one on each member, and then both again. The playbook C(dkg.fleet.team) does
    that from the inventory.
  - No fact, key or token is returned or leaves the host by way of Ansible.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.payload
  - dkg.fleet._node
  - dkg.fleet._node.commands
attributes:
  check_mode:
    support: full
  diff_mode:
    support: full
  idempotent:
    support: full
    details: A node that waits to be admitted asks again in each run.
options:
  graph:
    description: The team's name, and the id of its first graph. Choose one that nobody else on the network has.
    type: str
    required: true
  state:
    description:
      - V(absent) makes this host forget who is in the team. The node cannot delete a graph, so the facts stay, and
        only the curator can end a membership.
    type: str
    choices: [present, absent]
    default: present
  curator:
    description: The node that curates the graph, if this one does not. M(dkg.fleet.dkg_node_info) has the values.
    type: dict
    suboptions: &node
      name:
        description: What messages and the diff call it. The default is its address.
        type: str
      address:
        description: Its agent address.
        type: str
        required: true
      peer_id:
        description: Its peer id. A curator must have one.
        type: str
      multiaddr:
        description: Where it listens.
        type: str
      graph:
        description: The graph that it is in, as the curator returned it.
        type: str
        version_added: 2.0.0
      missing_since:
        description: For the curator's record, when its host was first missing from the inventory.
        type: str
        version_added: 2.0.0
  members:
    description:
      - On the curator, all who are to be members. One that has asked is admitted, and no other request is approved.
        One that was listed in an earlier run, and no longer is, is removed.
      - On a member, RV(members) as the curator returned it.
      - If unset, the members stay as they are.
    type: list
    elements: dict
    suboptions: *node
  peers:
    description:
      - The multiaddrs that the node dials when it starts, for all of its teams. They take the place of those that an
        earlier run added to C(bootstrapPeers) in its config, and C(listenPort) is fixed at the port in use.
      - A running node is restarted for a change.
    type: list
    elements: str
  expiry_days:
    description: The days for which this node keeps the shared memory of all its graphs. V(0) is for ever.
    type: int
  moved_from:
    description:
      - An earlier graph, from which this node shares its own facts again, with their dates.
      - Set it once every member's list is current, since a member with an old list makes a share fail.
    type: str
  adopt:
    description:
      - With O(moved_from), on the curator, the peer ids whose facts it carries too, or V(*) for all. They keep their
        authors. That is done only once for a graph.
    type: list
    elements: str
  timeout:
    description: Seconds to wait for the node, and for the member list to arrive.
    type: float
    default: 60
  _will_ask:
    description: Private. In a dry run the playbook tells the curator that each newcomer would have asked to join.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Create the graph, and admit Grace once she has asked
  dkg.fleet.dkg_context_graph:
    graph: acme-platform
    members:
      - name: grace
        address: "0x6b508500DFFCcCe79A6156B0D8DACA4D459ad89d"
        peer_id: 12D3KooWGkudgwgmSzWjM9WLZGBms1XuLLddGrfsYZFbyTRGjZYj
    expiry_days: 365

- name: Ask to join, on Grace's laptop
  dkg.fleet.dkg_context_graph:
    graph: acme-platform
    curator:
      address: "0x666D0cdD0bE02A8F1a8425F178544CD4045ebbB8"
      peer_id: 12D3KooWNdmRBTUeuhkyzyBJdPx7HH3z3CZovjkQT4vki8cyYj4x
      multiaddr: /dns4/ada.example.com/tcp/9090/p2p/12D3KooWNdmRBTUeuhkyzyBJdPx7HH3z3CZovjkQT4vki8cyYj4x
"""

RETURN = r"""
joined:
  description: Whether this node is a member. One that has only asked is not.
  returned: with O(state=present)
  type: bool
members:
  description: The members after the task, in the form of O(members). One admitted by other means has no C(peer_id).
  returned: on the curator
  type: list
  elements: dict
pending:
  description: The names of the listed nodes that have not asked to join yet.
  returned: on the curator
  type: list
  elements: str
removed:
  description: The names of those that this task has removed.
  returned: on the curator
  type: list
  elements: str
steps:
  description: What was done, or would be in check mode. For people to read; the wording may change.
  returned: success, or after a failure that followed a change
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._node.commands import Commands
from ..module_utils._setup.module import COMMON_OPTIONS, PAYLOAD_OPTION, Outcome, run
from ..module_utils._setup.release import Release
from ..module_utils._team.context_graph import converge
from ..module_utils._team.wanted import Wanted

NODE = {
    "name": {"type": "str"},
    "address": {"type": "str", "required": True},
    "peer_id": {"type": "str"},
    "multiaddr": {"type": "str"},
    "graph": {"type": "str"},
    "missing_since": {"type": "str"},
}
ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    **PAYLOAD_OPTION,
    "graph": {"type": "str", "required": True},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "curator": {"type": "dict", "options": NODE},
    "members": {"type": "list", "elements": "dict", "options": NODE},
    "peers": {"type": "list", "elements": "str"},
    "expiry_days": {"type": "int"},
    "moved_from": {"type": "str"},
    "adopt": {"type": "list", "elements": "str"},
    "dkg_home": {"type": "str"},
    "bin_dirs": {"type": "list", "elements": "str", "default": []},
    "timeout": {"type": "float", "default": 60},
    "_will_ask": {"type": "bool", "default": False},
}


def manage(module: AnsibleModule) -> Outcome:
    wanted = Wanted.of(module.params, check_mode=module.check_mode)
    release = Release.of(module.params["_payload"])
    return Outcome.of_plan(converge(wanted, Commands.of(module), release, check_mode=module.check_mode))


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, required_by={"adopt": ["moved_from"]}, supports_check_mode=True), manage)


if __name__ == "__main__":
    main()
