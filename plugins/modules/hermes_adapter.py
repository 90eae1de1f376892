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
  - dkg.fleet._hermes
attributes:
  check_mode:
    support: full
  diff_mode:
    support: full
    details: Shows our own keys only, and never the gateway's key.
  idempotent:
    support: full
options:
  state:
    description:
      - V(disconnected) ends the selection and the registration, and keeps our files and C(.env).
      - V(absent) also brings the former provider back, takes our lines out of C(.env), and removes our files.
    type: str
    choices: [present, disconnected, absent]
    default: present
  config:
    description:
      - The content of C(dkg.json).
      - An address, folder, name or mode that is left unset keeps the value on the host. A guard left unset gets its
        default, which is closed.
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
        description: The node's folder, where its token is read. On a new host, E(DKG_HOME), else C(~/.dkg).
        type: str
      bridge:
        description:
          - How the node's chat reaches Hermes.
          - C(gateway_url), C(bridge_url) and C(bridge_health_url), directly in O(config), are short for these.
        type: dict
        suboptions:
          gatewayUrl:
            description:
              - The gateway's API server. Unset, the profile keeps its port or gets one of its own on 127.0.0.1.
              - For one that is not on loopback, C(.env) is left alone and the node needs E(DKG_HERMES_API_SERVER_KEY).
            type: str
          url:
            description: A bridge of your own, on loopback only.
            type: str
          healthUrl:
            description: Where the node probes. It must lie below one of the other two.
            type: str
          protocol:
            description: Accepted, as upstream writes it. The stored value follows from the addresses.
            type: str
      context_graph:
        description: The context graph that holds the memory. On a new host, V(agent-context).
        type: str
      memory_assertion:
        description: The knowledge asset that holds the facts. On a new host, V(memory).
        type: str
      memory_mode:
        description:
          - V(primary), the choice on a new host, selects the provider. It is stored as its synonym V(provider).
          - V(tools-only) leaves the selection alone and enables an ordinary plugin, which recalls and stores nothing.
        type: str
        choices: [primary, provider, tools-only]
      publish_tool:
        description: V(disabled) closes publishing, whatever O(config.allow_direct_publish) says.
        type: str
        choices: [direct, disabled]
        default: direct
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
      chat_owners:
        description:
          - Those whose direct chats count as the developer's own, each as C(platform:user_id).
          - Unset, nobody.
        type: list
        elements: str
        version_added: 1.1.0
  preserve_provider:
    description: Refuse, rather than replace another memory provider.
    type: bool
    default: false
  restore_provider:
    description: With O(state=disconnected), bring the former provider back. O(state=absent) always does.
    type: bool
    default: false
  register_with_node:
    description: Tell the node of the change. It has one Hermes record, and sends its chat to the profile named there.
    type: bool
    default: true
  shares_machine:
    description:
      - Other accounts on this machine run Hermes too. A profile that needs a port then gets one made from the uid,
        from 20000 up, and not the 8642 that each of them would claim.
    type: bool
    default: false
  mode_b:
    description:
      - A server for Prismer's Mode B contract, which runs inside the profile's gateway.
      - B(It asks for no key, and the agent has a terminal.) It answers only this account, on 127.0.0.1.
    type: dict
    default: {}
    suboptions:
      enabled:
        description: Install it. Otherwise one that is installed is removed, and refuses all requests at once.
        type: bool
        default: false
      port:
        description: Its port.
        type: int
        default: 8765
      allow_unverified_peers:
        description:
          - Enable it even where the account behind a connection cannot be told, which is anywhere but Linux and WSL2.
          - Every local user can then use the agent. Where the account can be told, others are still refused.
        type: bool
        default: false
  _payload:
    description: Private. The action plugin passes the plugin's files.
    type: str
seealso:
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

from ..module_utils._agents.hermes.adapter import Adapter
from ..module_utils._agents.hermes.layout import PROFILE_OPTIONS, Layout
from ..module_utils._edit import pyyaml
from ..module_utils._engine.module import COMMON_OPTIONS, Outcome, run
from ..module_utils._engine.packing import unpack
from ..module_utils._install.policy import LIMIT_OPTIONS

ARGUMENT_SPEC = {
    **COMMON_OPTIONS,
    **PROFILE_OPTIONS,
    "state": {"type": "str", "choices": ["present", "disconnected", "absent"], "default": "present"},
    "config": {
        "type": "dict",
        "default": {},
        "options": {
            "daemon_url": {"type": "str"},
            "dkg_home": {"type": "str"},
            "bridge": {
                "type": "dict",
                "options": {name: {"type": "str"} for name in ("gatewayUrl", "url", "healthUrl", "protocol")},
            },
            "context_graph": {"type": "str"},
            "memory_assertion": {"type": "str"},
            "memory_mode": {"type": "str", "choices": ["primary", "provider", "tools-only"]},
            "publish_tool": {"type": "str", "choices": ["direct", "disabled"], "default": "direct"},
            "allow_direct_publish": {"type": "bool", "default": False},
            "allow_context_graph_admin_tools": {"type": "bool", "default": False},
            "import_roots": {"type": "list", "elements": "str", "default": []},
            **LIMIT_OPTIONS,
            "chat_owners": {"type": "list", "elements": "str"},
        },
    },
    "preserve_provider": {"type": "bool", "default": False},
    "restore_provider": {"type": "bool", "default": False},
    "register_with_node": {"type": "bool", "default": True},
    "shares_machine": {"type": "bool", "default": False},
    "mode_b": {
        "type": "dict",
        "default": {},
        "options": {
            "enabled": {"type": "bool", "default": False},
            "port": {"type": "int", "default": 8765},
            "allow_unverified_peers": {"type": "bool", "default": False},
        },
    },
    "_payload": {"type": "str", "no_log": True},
}


def converge(module: AnsibleModule) -> Outcome:
    params = module.params
    layout = Layout.find(params["hermes_home"], params["profile"], params["user"])
    pyyaml.provide(params["_pyyaml"])
    adapter = Adapter(
        layout=layout,
        state=params["state"],
        config=params["config"],
        payload=unpack(params["_payload"]),
        register_with_node=params["register_with_node"],
        preserve_provider=params["preserve_provider"],
        restore_provider=params["restore_provider"],
        shares_machine=params["shares_machine"],
        hermes_python=params["hermes_python"],
        mode_b_option=params["mode_b"],
    )
    plan = adapter.converge(check_mode=module.check_mode)
    plan.result["hermes_home"] = str(layout.agent_dir)
    return Outcome.of_plan(plan)


def main() -> None:
    run(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), converge)


if __name__ == "__main__":
    main()
