#!/usr/bin/python
# Copyright (c) 2026, the dkg.fleet maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: dkg_memory_archive
short_description: Export, import or erase the memory of an account's agents
version_added: 1.1.0
author: The dkg.fleet maintainers (!UNKNOWN)
description:
  - Does what C(dkg-fleet export), C(import) and C(erase) do, for all agents of the account. No stored text reaches the
    controller, and each change is entered in a log that the developer sees with C(dkg-fleet log).
  - An erase removes facts and turns from the account's store at once, and from the node if that answers. Otherwise the
    task warns, and the node drops them when it is back. No import brings them back unasked.
extends_documentation_fragment:
  - dkg.fleet._common
  - dkg.fleet._common.attributes
  - dkg.fleet._common.payload
attributes:
  check_mode:
    support: full
    details: Counts exactly, with what only the node has, if that answers.
  diff_mode:
    support: none
    details: A diff would show the conversations.
  idempotent:
    support: full
    details: Except that O(deep) rebuilds an Oxigraph server's files each time.
options:
  state:
    description:
      - V(exported) writes every fact and turn to O(path), as JSON Lines with mode 0600.
      - V(imported) adds what O(path) has and memory lacks, with its dates and projects, and with secrets masked.
      - V(erased) removes what O(what), O(older_than) or O(deep) names. The node also drops what is
        deleted already.
    type: str
    required: true
    choices: [exported, imported, erased]
  path:
    description: The export on the host, absolute or starting with C(~/).
    type: str
  force:
    description:
      - Replace an earlier export that differs, rather than fail.
      - None is replaced while memory is empty, or lacks something of it that nobody has erased. Nor is a file that is
        no export.
    type: bool
    default: false
  erased:
    description: Also import what was erased in this account. What was forgotten never comes back.
    type: bool
    default: false
    version_added: 2.0.0
  what:
    description:
      - V(all) is every fact and turn.
      - V(forgotten) has the node drop what was forgotten or removed, which the store no longer has.
      - V(expired) is the turns that are past their agent's C(retention_days). If no agent has one, nothing is done.
    type: str
    choices: [all, forgotten, expired]
  older_than:
    description: Erase the turns that were said more than this many days ago.
    type: int
  deep:
    description:
      - Delete the node's logs, those in C(node-ui.db) too, its vector database, and what its store's files keep of
        discarded text. The node has to be stopped.
      - With O(what=all), also its whole store, B(with every graph and imported file), and its chat with peers,
        notifications and saved queries.
      - Keys, wallets, config and the protocol state in C(node-ui.db) always stay.
    type: bool
    default: false
  agent:
    description: If the agents use different nodes, only what is on this one's, such as V(prime) or V(hermes/work).
    type: str
  agent_dirs:
    description: Folders of agents at release 1.0.0, or of removed ones, that are not in the usual places.
    type: list
    elements: str
    default: []
  dkg_home:
    description: The DKG home, for an account with no agent. The default is E(DKG_HOME), else C(~/.dkg).
    type: str
notes:
  - This module neither stops nor starts the node.
seealso:
  - module: dkg.fleet.dkg_node
  - module: dkg.fleet.prime_history
"""

EXAMPLES = r"""
- name: Keep a copy on the host
  dkg.fleet.dkg_memory_archive:
    state: exported
    path: ~/memory.jsonl

- name: Enforce retention_days
  dkg.fleet.dkg_memory_archive:
    state: erased
    what: expired

- name: Bring the copy back, as on a new laptop
  dkg.fleet.dkg_memory_archive:
    state: imported
    path: ~/memory.jsonl
"""

RETURN = r"""
steps:
  description: What was done, or would be.
  returned: success
  type: list
  elements: str
turns:
  description: How many turns were exported, imported or erased. A deep erase cannot count them.
  returned: success
  type: int
facts:
  description: The same for facts.
  returned: success
  type: int
queued:
  description: After an erase, the turns and facts that the node is still to drop.
  returned: success
  type: int
already_present:
  description: Turns and facts of an import that memory had.
  returned: success
  type: int
left_out:
  description: Turns and facts of an import that the policy forbids, that were erased, or whose id has another text.
  returned: success
  type: int
not_cleared:
  description: Where erased text may remain.
  returned: success
  type: list
  elements: str
path:
  description: The export's absolute path.
  returned: with O(path)
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._setup.account import Account, refuse_root_in
from ..module_utils._setup.module import COMMON_OPTIONS, PAYLOAD_OPTION, Outcome, run
from ..module_utils._setup.node import find_dkg_home
from ..module_utils._setup.release import Release
from ..module_utils._setup.runtime import Runtime
from ..module_utils._shared.errors import DkgError

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    **PAYLOAD_OPTION,
    "state": {"type": "str", "required": True, "choices": ["exported", "imported", "erased"]},
    "path": {"type": "str"},
    "force": {"type": "bool", "default": False},
    "erased": {"type": "bool", "default": False},
    "what": {"type": "str", "choices": ["all", "forgotten", "expired"]},
    "older_than": {"type": "int"},
    "deep": {"type": "bool", "default": False},
    "agent": {"type": "str"},
    "agent_dirs": {"type": "list", "elements": "str", "default": []},
    "dkg_home": {"type": "str"},
}


def archive(module: AnsibleModule) -> Outcome:
    params, account = module.params, Account.current(module.params["user"])
    refuse_root_in(account.home)
    has_scope = params["what"] or params["older_than"] is not None or params["deep"]
    if params["path"] is not None if params["state"] == "erased" else has_scope:
        raise DkgError("what, older_than and deep go with state: erased, and path with the other states.")
    place = {} if params["path"] is None else {"path": str(account.expand(params["path"], "path"))}
    options = {name: params[name] for name in ("state", "force", "erased", "what", "older_than", "deep", "agent")}
    options |= {**place, "agent_dirs": [str(account.expand(one, "An agent's folder")) for one in params["agent_dirs"]]}
    arguments = {
        "dkg_home": str(find_dkg_home(account, params["dkg_home"])),
        "options": options,
        "check_mode": module.check_mode,
    }
    answer = Runtime(account.home, Release.of(params["_payload"])).call("archive", arguments)
    return Outcome({**answer["result"], **place}, answer["warnings"])


def main() -> None:
    module = AnsibleModule(
        ARGUMENT_SPEC,
        supports_check_mode=True,
        mutually_exclusive=[("what", "older_than")],
        required_if=[("state", "exported", ["path"]), ("state", "imported", ["path"])],
    )
    run(module, archive)


if __name__ == "__main__":
    main()
