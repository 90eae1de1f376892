---
# Made by `make docs` from the settings in _shared/config.py and the options in _agents/table.py.
argument_specs:
  main:
    short_description: Connect Prime Agent to the machine's DKG node
    description:
      - Runs M(dkg.fleet.dkg_adapter) for Prime Agent alone, once for each account.
      - Sets C(prime_adapter_result), a list with what M(dkg.fleet.prime_adapter) returns for each account.
      - A key of C(dkg.json) whose variable you do not set is taken from C(dkg_agent_policy), then C(dkg_policy).
    options:
      prime_adapter_state:
        type: str
        description: V(disconnected) takes our entries out of the agent's settings and the node, and keeps our files.
          V(absent) also removes our files. Unless it is set, C(dkg_adapter_state).
        choices:
          - present
          - disconnected
          - absent
        default: present
      prime_adapter_users:
        type: list
        description: The accounts to act for, each through C(become). Empty means C(dkg_users), or without that
          the account that the task runs as.
        elements: str
        default: []
      prime_adapter_agent_dir:
        type: str
        description: Prime Agent's folder, absolute or starting with C(~/). Unset, E(PRIME_AGENT_CODING_AGENT_DIR),
          else C(~/.prime/agent).
      prime_adapter_preserve_settings:
        type: bool
        description: Refuse, rather than take another DKG adapter out of the settings.
        default: false
      prime_adapter_register_with_node:
        type: bool
        description: Tell the node of the change. It passes no chat to an agent that is not registered.
        default: true
      prime_adapter_service:
        type: str
        description: Run C(dkg-fleet serve) under the account's service manager. It gives chat and stores turns
          where Prime Agent loads no extensions, as from 0.10. V(auto) follows the installed agent, and changes
          nothing if none is found.
        choices:
          - auto
          - 'true'
          - 'false'
        default: auto
      prime_adapter_config_template:
        type: str
        description: Your own template of C(dkg.json), absolute or relative to the playbook or the current folder.
      prime_adapter_config:
        type: dict
        description: Keys of C(dkg.json) to lay over the rendered template.
        default: {}
      prime_adapter_daemon_url:
        type: str
        description: The node's address. Unset, it follows C(api.port) in the DKG home, then the host's value, then
          V(http://127.0.0.1:9200), which is only a guess and gets no token.
      prime_adapter_dkg_home:
        type: str
        description: The node's folder. Unset, the host's value, then E(DKG_HOME), then C(~/.dkg).
      prime_adapter_bridge_token:
        type: str
        description: The admin token of this host's node. Unset, it is E(DKG_API_TOKEN), E(DKG_AUTH_TOKEN), C(auth.token)
          in the DKG home or the host's value, and never leaves the host.
      prime_adapter_use_node:
        type: bool
        description: V(false) keeps memory in the account's store alone. The node's tools and chat are off, and
          neither setup nor health asks for a node. Unset, V(true).
      prime_adapter_context_graph:
        type: str
        description: The context graph that holds the memory. Unset, the host's value, then V(agent-context).
      prime_adapter_memory_assertion:
        type: str
        description: The knowledge asset that holds the facts. Unset, the host's value, then V(memory).
      prime_adapter_memory_mode:
        type: str
        description: V(hooks) recalls and stores by itself, and V(tools-only) does neither. Unset, the host's value,
          then V(hooks).
      prime_adapter_allow_direct_publish:
        type: bool
        default: false
        description: Let the agent publish to the chain, which is permanent and costs TRAC.
      prime_adapter_allow_context_graph_admin_tools:
        type: bool
        default: false
        description: Let the agent change who takes part in a context graph.
      prime_adapter_import_roots:
        type: list
        elements: str
        default: []
        description: The folders that the agent may import files from.
      prime_adapter_store_turns:
        type: bool
        description: V(false) stores no conversation, and keeps recall and facts. Unset, V(true).
      prime_adapter_store_work:
        type: bool
        description: A turn also keeps its commands, their exit codes, the error lines of those that failed, the
          paths that it changed and the branch. The node gets none of that. Unset, V(true).
      prime_adapter_session_digest:
        type: bool
        description: 'A session starts with where its project was left: the last sessions there, and its newest
          facts. Unset, V(true).'
      prime_adapter_import_history:
        type: bool
        description: Each run of setup imports the agent's past sessions, as far as memory lacks them. Unset, V(false).
      prime_adapter_exclude_paths:
        type: list
        elements: str
        description: Nothing is stored or imported from a session in or below these folders. It also takes glob
          patterns, such as V(~/clients/*), and covers a repository's worktrees. Unset, V([]).
      prime_adapter_recall_from:
        type: str
        description: Binds recall and the model's searches, facts included. V(project) leaves out other projects,
          and V(profile) also the turns of other agents and profiles. The developer's own search sees all. Unset,
          V(project).
      prime_adapter_retention_days:
        type: int
        description: Older turns are never recalled or imported, and are erased within a day. Unset, they are kept.
      prime_adapter_allow_sharing:
        type: raw
        description: Let the agent use public graphs and shared memory. A list names the graphs that are open. Unset,
          those of C(team_graphs).
      prime_adapter_allow_messaging:
        type: bool
        description: Let the agent send messages to other nodes. Unset, V(false).
      prime_adapter_team_graphs:
        type: list
        elements: str
        description: The teams' graphs, whose shared facts the agent recalls and in which it may share one. Unset,
          a role takes those of the host's C(dkg_teams).
