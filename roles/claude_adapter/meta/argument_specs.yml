---
# Made by `make docs` from the settings in _shared/config.py and the options in _agents/table.py.
argument_specs:
  main:
    short_description: Connect Claude Code to the machine's DKG node
    description:
      - Runs M(dkg.fleet.dkg_adapter) for Claude Code alone, once for each account.
      - Sets C(claude_adapter_result), a list with what M(dkg.fleet.claude_adapter) returns for each account.
      - A key of C(dkg.json) whose variable you do not set is taken from C(dkg_agent_policy), then C(dkg_policy).
    options:
      claude_adapter_state:
        type: str
        description: V(disconnected) takes our entries out of the agent's settings and the node, and keeps our files.
          V(absent) also removes our files. Unless it is set, C(dkg_adapter_state).
        choices:
          - present
          - disconnected
          - absent
        default: present
      claude_adapter_users:
        type: list
        description: The accounts to act for, each through C(become). Empty means C(dkg_users), or without that
          the account that the task runs as.
        elements: str
        default: []
      claude_adapter_agent_dir:
        type: str
        description: Claude Code's folder, absolute or starting with C(~/). Unset, E(CLAUDE_CONFIG_DIR), else C(~/.claude).
      claude_adapter_config_template:
        type: str
        description: Your own template of C(dkg.json), absolute or relative to the playbook or the current folder.
      claude_adapter_config:
        type: dict
        description: Keys of C(dkg.json) to lay over the rendered template.
        default: {}
      claude_adapter_daemon_url:
        type: str
        description: The node's address. Unset, it follows C(api.port) in the DKG home, then the host's value, then
          V(http://127.0.0.1:9200), which is only a guess and gets no token.
      claude_adapter_dkg_home:
        type: str
        description: The node's folder. Unset, the host's value, then E(DKG_HOME), then C(~/.dkg).
      claude_adapter_bridge_token:
        type: str
        description: The admin token of this host's node. Unset, it is E(DKG_API_TOKEN), E(DKG_AUTH_TOKEN), C(auth.token)
          in the DKG home or the host's value, and never leaves the host.
      claude_adapter_use_node:
        type: bool
        description: V(false) keeps memory in the account's store alone. The node's tools and chat are off, and
          neither setup nor health asks for a node. Unset, V(true).
      claude_adapter_context_graph:
        type: str
        description: The context graph that holds the memory. Unset, the host's value, then V(agent-context).
      claude_adapter_memory_assertion:
        type: str
        description: The knowledge asset that holds the facts. Unset, the host's value, then V(memory).
      claude_adapter_memory_mode:
        type: str
        description: V(hooks) recalls and stores by itself, and V(tools-only) does neither. Unset, the host's value,
          then V(hooks).
      claude_adapter_mcp_tools:
        type: str
        description: V(memory) offers the three memory tools, and V(all) every tool whose guard is open. Unset,
          V(memory).
      claude_adapter_allow_direct_publish:
        type: bool
        default: false
        description: Let the agent publish to the chain, which is permanent and costs TRAC.
      claude_adapter_allow_context_graph_admin_tools:
        type: bool
        default: false
        description: Let the agent change who takes part in a context graph.
      claude_adapter_import_roots:
        type: list
        elements: str
        default: []
        description: The folders that the agent may import files from.
      claude_adapter_store_turns:
        type: bool
        description: V(false) stores no conversation, and keeps recall and facts. Unset, V(true).
      claude_adapter_store_work:
        type: bool
        description: A turn also keeps its commands, their exit codes, the error lines of those that failed, the
          paths that it changed and the branch. The node gets none of that. Unset, V(true).
      claude_adapter_session_digest:
        type: bool
        description: 'A session starts with where its project was left: the last sessions there, and its newest
          facts. Unset, V(true).'
      claude_adapter_import_history:
        type: bool
        description: Each run of setup imports the agent's past sessions, as far as memory lacks them. Unset, V(false).
      claude_adapter_exclude_paths:
        type: list
        elements: str
        description: Nothing is stored or imported from a session in or below these folders. It also takes glob
          patterns, such as V(~/clients/*), and covers a repository's worktrees. Unset, V([]).
      claude_adapter_recall_from:
        type: str
        description: Binds recall and the model's searches, facts included. V(project) leaves out other projects,
          and V(profile) also the turns of other agents and profiles. The developer's own search sees all. Unset,
          V(project).
      claude_adapter_retention_days:
        type: int
        description: Older turns are never recalled or imported, and are erased within a day. Unset, they are kept.
      claude_adapter_allow_sharing:
        type: raw
        description: Let the agent use public graphs and shared memory. A list names the graphs that are open. Unset,
          those of C(team_graphs).
      claude_adapter_allow_messaging:
        type: bool
        description: Let the agent send messages to other nodes. Unset, V(false).
      claude_adapter_team_graphs:
        type: list
        elements: str
        description: The teams' graphs, whose shared facts the agent recalls and in which it may share one. Unset,
          a role takes those of the host's C(dkg_teams).
