---
argument_specs:
  main:
    short_description: Connect Hermes to the machine's DKG node
    description:
      - Runs M(dkg.fleet.hermes_adapter) once for each account and profile.
      - Sets C(hermes_adapter_result), a list with the module's result for each.
      - A key of C(dkg.json) whose variable you do not set is taken from C(dkg_policy), if that has it.
    options:
      hermes_adapter_state:
        description: V(disconnected) deselects the provider and keeps our files. V(absent) removes those too.
        type: str
        choices: [present, disconnected, absent]
        default: present
      hermes_adapter_users:
        description:
          The accounts to act for, each through C(become). Empty means C(dkg_users), or without that the account that
          the task runs as.
        type: list
        elements: str
        default: []
      hermes_adapter_profiles:
        description: Profile names, V(default) among them if wanted. Only the first registers with the node.
        type: list
        elements: str
        default: []
      hermes_adapter_profile:
        description: One profile name, used if O(hermes_adapter_profiles) is empty.
        type: str
      hermes_adapter_hermes_home:
        description: Hermes' folder, or one profile's. Unset, E(HERMES_HOME), else C(~/.hermes).
        type: str
      hermes_adapter_hermes_python:
        description: The interpreter that Hermes runs on. Unset, it is found from the C(hermes) command.
        type: str
      hermes_adapter_preserve_provider:
        description: Refuse, rather than replace another memory provider.
        type: bool
        default: false
      hermes_adapter_restore_provider:
        description: With the state V(disconnected), bring the former provider back. V(absent) always does.
        type: bool
        default: false
      hermes_adapter_register_with_node:
        description: Tell the node of the change. It passes no chat to an agent that is not registered.
        type: bool
        default: true
      hermes_adapter_mode_b:
        description: A server for Prismer's Mode B in the first profile's gateway. The module describes the three keys.
        type: dict
        default:
          enabled: false
          port: 8765
          allow_unverified_peers: false
      hermes_adapter_config_template:
        description: Your own template of C(dkg.json), absolute or relative to the playbook or the current folder.
        type: str
      hermes_adapter_config:
        description: Keys of C(dkg.json) to lay over the rendered template.
        type: dict
        default: {}
      hermes_adapter_daemon_url:
        description: The node's address. Unset, it follows C(api.port) in the DKG home, then the host's value.
        type: str
      hermes_adapter_dkg_home:
        description: The node's folder. Unset, the host's value, then E(DKG_HOME), then C(~/.dkg).
        type: str
      hermes_adapter_bridge:
        description: The next three addresses as C(dkg.json) has them, under C(gatewayUrl), C(url) and C(healthUrl).
        type: dict
        default: {}
      hermes_adapter_gateway_url:
        description: The API server of the first profile's gateway. Any other profile, and unset that one too, keeps its port or gets one of its own.
        type: str
      hermes_adapter_bridge_url:
        description: A chat bridge of your own, on loopback only.
        type: str
      hermes_adapter_bridge_health_url:
        description: Where the node probes. It must lie below the gateway's or the bridge's address.
        type: str
      hermes_adapter_context_graph:
        description: The context graph that holds the memory. Unset, the host's value, then V(agent-context).
        type: str
      hermes_adapter_memory_assertion:
        description: The knowledge asset that holds the facts. Unset, the host's value, then V(memory).
        type: str
      hermes_adapter_memory_mode:
        description: V(primary) selects the provider; V(tools-only) does not. Unset, the host's value, then V(primary).
        type: str
      hermes_adapter_publish_tool:
        description: V(direct), or V(disabled) to close publishing whatever the next variable says.
        type: str
        default: direct
      hermes_adapter_allow_direct_publish:
        description: Let the agent publish to the chain, which is permanent and costs TRAC.
        type: bool
        default: false
      hermes_adapter_allow_context_graph_admin_tools:
        description: Let the agent change who takes part in a context graph.
        type: bool
        default: false
      hermes_adapter_import_roots:
        description: The folders that the agent may import files from.
        type: list
        elements: str
        default: []
      hermes_adapter_store_turns:
        description: V(false) stores no conversation, and keeps recall and facts. Unset, V(true).
        type: bool
      hermes_adapter_exclude_paths:
        description:
          Nothing is stored or imported from a session in or below these folders.
          It also takes glob patterns, and covers a repository's worktrees. Unset, none.
        type: list
        elements: str
      hermes_adapter_recall_from:
        description:
          Binds recall and the model's searches, facts included; the developer's own search sees all.
          V(project) leaves out other projects; V(profile) also other agents' and profiles' turns. Unset, V(project).
        type: str
      hermes_adapter_retention_days:
        description: Older turns are never recalled, and the playbook C(site) erases them. Unset, they are kept.
        type: int
      hermes_adapter_allow_sharing:
        description:
          Let the agent use public graphs and shared memory. A list names the graphs that are open.
          Unset, the account's team graphs.
        type: raw
      hermes_adapter_allow_messaging:
        description: Let the agent send messages to other nodes. Unset, V(false).
        type: bool
      hermes_adapter_team_graphs:
        description:
          The ids of the teams' graphs, whose shared facts the agent recalls and in which it may share one. Unset, none.
        type: list
        elements: str
      hermes_adapter_chat_owners:
        description: Those whose direct chats count as the developer's own, each as C(platform:user_id). Unset, nobody.
        type: list
        elements: str
