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
  - dkg.fleet._common.prime
attributes:
  check_mode:
    support: full
  diff_mode:
    support: full
    details: Shows our own keys only. Of the token it says only that it changed.
  idempotent:
    support: full
options:
  state:
    description:
      - V(disconnected) removes our entry and the registration, and keeps our files.
      - V(absent) also removes our files, the token among them.
    type: str
    choices: [present, disconnected, absent]
    default: present
  config:
    description:
      - The content of C(dkg.json).
      - An address, folder, name or mode that is left unset keeps the value on the host. Any other key gets its default.
    type: dict
    default: {}
    suboptions:
      daemon_url:
        description:
          - The node's address.
          - Unset, it follows C(api.port) in the DKG home, then the host's value, then V(http://127.0.0.1:9200).
            No token is sent to that last one, which is only a guess.
        type: str
      dkg_home:
        description: The node's folder. On a new host, E(DKG_HOME), else C(~/.dkg).
        type: str
      bridge_token:
        description:
          - The node's API token, of 16 characters or more.
          - Unset, it is E(DKG_API_TOKEN), E(DKG_AUTH_TOKEN), C(auth.token) in the DKG home, or the one in C(dkg.json).
        type: str
      context_graph:
        description: The context graph that holds the memory. On a new host, V(agent-context).
        type: str
      memory_assertion:
        description: The knowledge asset that holds the facts. On a new host, V(memory).
        type: str
      memory_mode:
        description: V(hooks), the choice on a new host, recalls and stores by itself. V(tools-only) does neither.
        type: str
        choices: [hooks, tools-only]
      allow_direct_publish:
        description: Let the agent publish to the chain, which is permanent and costs TRAC.
        type: bool
        default: false
      allow_context_graph_admin_tools:
        description: Let the agent change who takes part in a context graph.
        type: bool
        default: false
      import_roots:
        description: The folders that the agent may import files from.
        type: list
        elements: str
        default: []
      store_turns:
        description:
          - V(false) stores no conversation, and keeps recall and facts.
          - Unset, V(true).
        type: bool
        version_added: 1.1.0
      exclude_paths:
        description:
          - Nothing is stored or imported from a session in or below these folders.
          - It also takes glob patterns, such as V(~/clients/*), and covers a repository's worktrees.
          - Unset, none.
        type: list
        elements: str
        version_added: 1.1.0
      recall_from:
        description:
          - Binds recall and the model's searches, facts included. The developer's own search sees all.
          - V(project) leaves out other projects; V(profile) also other agents' and profiles' turns.
          - Unset, V(project).
        type: str
        choices: [all, project, profile]
        version_added: 1.1.0
      retention_days:
        description:
          - Older turns are never recalled or imported, and M(dkg.fleet.dkg_memory_archive) can erase them.
          - Unset, turns are kept for ever.
        type: int
        version_added: 1.1.0
      allow_sharing:
        description:
          - Let the agent use public graphs and shared memory. A list names the graphs that are open.
          - Unset, those of O(config.team_graphs).
        type: raw
        version_added: 1.1.0
      team_graphs:
        description:
          - The ids of the teams' graphs, whose shared facts the agent recalls and in which it may share one.
          - Unset, none.
        type: list
        elements: str
        version_added: 1.1.0
      allow_messaging:
        description:
          - Let the agent send messages to other nodes.
          - Unset, V(false).
        type: bool
        version_added: 1.1.0
  preserve_settings:
    description: Refuse to run if the settings list another DKG adapter, whose entry would otherwise be taken out.
    type: bool
    default: false
  register_with_node:
    description: Tell the node of the change. It passes no chat to an agent that is not registered.
    type: bool
    default: true
  service:
    description:
      - Run C(dkg-fleet serve) under the account's service manager. It gives chat and stores turns for a Prime Agent
        that loads no extensions, as from 0.10.
      - V(auto) follows the installed agent. If none is found, it changes nothing.
    type: str
    choices: [auto, "true", "false"]
    default: auto
    version_added: 1.1.0
  _payload:
    description: Private. The action plugin passes the extension's files.
    type: str
seealso:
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

from ..module_utils._agents.prime.adapter import Adapter
from ..module_utils._agents.prime.config import MEMORY_MODES
from ..module_utils._agents.prime.layout import Layout
from ..module_utils._engine.module import COMMON_OPTIONS, Outcome, run
from ..module_utils._engine.packing import unpack
from ..module_utils._install.policy import LIMIT_OPTIONS

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    "state": {"type": "str", "choices": ["present", "disconnected", "absent"], "default": "present"},
    "agent_dir": {"type": "str"},
    "config": {
        "type": "dict",
        "default": {},
        "options": {
            "daemon_url": {"type": "str"},
            "dkg_home": {"type": "str"},
            "bridge_token": {"type": "str", "no_log": True},
            "context_graph": {"type": "str"},
            "memory_assertion": {"type": "str"},
            "memory_mode": {"type": "str", "choices": list(MEMORY_MODES)},
            "allow_direct_publish": {"type": "bool", "default": False},
            "allow_context_graph_admin_tools": {"type": "bool", "default": False},
            "import_roots": {"type": "list", "elements": "str", "default": []},
            **LIMIT_OPTIONS,
        },
    },
    "preserve_settings": {"type": "bool", "default": False},
    "register_with_node": {"type": "bool", "default": True},
    "service": {"type": "str", "choices": ["auto", "true", "false"], "default": "auto"},
    "_payload": {"type": "str", "no_log": True},
}


def converge(module: AnsibleModule) -> Outcome:
    params, config = module.params, module.params["config"]
    adapter = Adapter(
        layout=Layout.find(params["agent_dir"], params["user"]),
        state=params["state"],
        config={**config, "bridge_token": unpack(config["bridge_token"])},
        payload=unpack(params["_payload"]),
        preserve_settings=params["preserve_settings"],
        service_choice=params["service"],
        register_with_node=params["register_with_node"],
    )
    return Outcome.of_plan(adapter.converge(check_mode=module.check_mode))


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), converge)


if __name__ == "__main__":
    main()
