---
argument_specs:
  main:
    short_description: Connect Prime Agent to the machine's DKG node
    description:
      - Runs M(dkg.fleet.prime_adapter) once for each account.
      - Sets C(prime_adapter_result), a list with the module's result for each account.
      - A key of C(dkg.json) whose variable you do not set is taken from C(dkg_policy), if that has it.
    options:
      prime_adapter_state:
        description: V(disconnected) removes our entry and keeps our files. V(absent) removes those too.
        type: str
        choices: [present, disconnected, absent]
        default: present
      prime_adapter_users:
        description:
          The accounts to act for, each through C(become). Empty means C(dkg_users), or without that the account that
          the task runs as.
        type: list
        elements: str
        default: []
      prime_adapter_agent_dir:
        description: Prime Agent's folder. Unset, E(PRIME_AGENT_CODING_AGENT_DIR), else C(~/.prime/agent).
        type: str
      prime_adapter_preserve_settings:
        description: Refuse, rather than replace or remove the entry of another DKG adapter.
        type: bool
        default: false
      prime_adapter_register_with_node:
        description: Tell the node of the change. It passes no chat to an agent that is not registered.
        type: bool
        default: true
      prime_adapter_service:
        description: >-
          Run C(dkg-fleet serve), which gives chat and stores turns where Prime Agent loads no extensions, as from 0.10.
          V(auto) follows the installed agent.
        type: str
        choices: [auto, "true", "false"]
        default: auto
      prime_adapter_import_history:
        description: Also run M(dkg.fleet.prime_history), which stores past turns in the node. That cannot be undone.
        type: bool
        default: false
      prime_adapter_config_template:
        description: Your own template of C(dkg.json), absolute or relative to the playbook or the current folder.
        type: str
      prime_adapter_config:
        description: Keys of C(dkg.json) to lay over the rendered template.
        type: dict
        default: {}
      prime_adapter_daemon_url:
        description: The node's address. Unset, it follows C(api.port) in the DKG home, then the host's value.
        type: str
      prime_adapter_dkg_home:
        description: The node's folder. Unset, the host's value, then E(DKG_HOME), then C(~/.dkg).
        type: str
      prime_adapter_bridge_token:
        description: The admin token of this host's node. Unset, it is found on the host and never leaves it.
        type: str
      prime_adapter_context_graph:
        description: The context graph that holds the memory. Unset, the host's value, then V(agent-context).
        type: str
      prime_adapter_memory_assertion:
        description: The knowledge asset that holds the facts. Unset, the host's value, then V(memory).
        type: str
      prime_adapter_memory_mode:
        description:
          V(hooks) recalls and stores by itself; V(tools-only) does neither. Unset, the host's value, then V(hooks).
        type: str
      prime_adapter_allow_direct_publish:
        description: Let the agent publish to the chain, which is permanent and costs TRAC.
        type: bool
        default: false
      prime_adapter_allow_context_graph_admin_tools:
        description: Let the agent change who takes part in a context graph.
        type: bool
        default: false
      prime_adapter_import_roots:
        description: The folders that the agent may import files from.
        type: list
        elements: str
        default: []
      prime_adapter_store_turns:
        description: V(false) stores no conversation, and keeps recall and facts. Unset, V(true).
        type: bool
      prime_adapter_exclude_paths:
        description:
          Nothing is stored or imported from a session in or below these folders.
          It also takes glob patterns, and covers a repository's worktrees. Unset, none.
        type: list
        elements: str
      prime_adapter_recall_from:
        description:
          Binds recall and the model's searches, facts included; the developer's own search sees all.
          V(project) leaves out other projects; V(profile) also other agents' and profiles' turns. Unset, V(project).
        type: str
      prime_adapter_retention_days:
        description: Older turns are never recalled, and the playbook C(site) erases them. Unset, they are kept.
        type: int
      prime_adapter_allow_sharing:
        description:
          Let the agent use public graphs and shared memory. A list names the graphs that are open.
          Unset, the account's team graphs.
        type: raw
      prime_adapter_allow_messaging:
        description: Let the agent send messages to other nodes. Unset, V(false).
        type: bool
      prime_adapter_team_graphs:
        description:
          The ids of the teams' graphs, whose shared facts the agent recalls and in which it may share one. Unset, none.
        type: list
        elements: str
