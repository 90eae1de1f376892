---
# Made by `make docs` from the settings in _shared/config.py and the options in _agents/table.py.
argument_specs:
  main:
    short_description: Connect Hermes to the machine's DKG node
    description:
      - Runs M(dkg.fleet.dkg_adapter) for Hermes alone, once for each account.
      - Sets C(hermes_adapter_result), a list with what M(dkg.fleet.hermes_adapter) returns for each account and
        profile.
      - A key of C(dkg.json) whose variable you do not set is taken from C(dkg_agent_policy), then C(dkg_policy).
    options:
      hermes_adapter_state:
        type: str
        description: V(disconnected) takes our entries out of the agent's settings and the node, and keeps our files.
          V(absent) also removes our files. Unless it is set, C(dkg_adapter_state).
        choices:
          - present
          - disconnected
          - absent
        default: present
      hermes_adapter_users:
        type: list
        description: The accounts to act for, each through C(become). Empty means C(dkg_users), or without that
          the account that the task runs as.
        elements: str
        default: []
      hermes_adapter_hermes_home:
        type: str
        description: Hermes' folder, or one profile's, absolute or starting with C(~/). Unset, E(HERMES_HOME), else
          C(~/.hermes).
      hermes_adapter_profile:
        type: str
        description: The name of a profile, whose folder is C(profiles/NAME) below Hermes' own. V(default) is that
          folder itself. C(hermes profile use) plays no part.
      hermes_adapter_hermes_python:
        type: str
        description: The interpreter that Hermes runs on. Unset, it is found from the C(hermes) command.
      hermes_adapter_profiles:
        type: list
        description: Profile names, V(default) among them if wanted, in place of one profile. Only the first registers
          with the node.
        elements: str
        default: []
      hermes_adapter_preserve_provider:
        type: bool
        description: Refuse, rather than replace another memory provider.
        default: false
      hermes_adapter_restore_provider:
        type: bool
        description: With the state V(disconnected), bring the former provider back. V(absent) always does.
        default: false
      hermes_adapter_register_with_node:
        type: bool
        description: Tell the node of the change. It passes no chat to an agent that is not registered.
        default: true
      hermes_adapter_mode_b:
        type: dict
        description: A server for Prismer's Mode B contract, inside the profile's gateway. It asks for no key, and
          the agent has a terminal, so it answers only this account, on 127.0.0.1.
        default: {}
        options:
          enabled:
            type: bool
            description: Install it. Otherwise it is removed, and refuses all requests at once.
            default: false
          port:
            type: int
            description: Its port.
            default: 8765
          allow_unverified_peers:
            type: bool
            description: Enable it even where the account behind a connection cannot be told, which is anywhere
              but Linux and WSL2. Every local user can then use the agent there.
            default: false
      hermes_adapter_config_template:
        type: str
        description: Your own template of C(dkg.json), absolute or relative to the playbook or the current folder.
      hermes_adapter_config:
        type: dict
        description: Keys of C(dkg.json) to lay over the rendered template.
        default: {}
      hermes_adapter_daemon_url:
        type: str
        description: The node's address. Unset, it follows C(api.port) in the DKG home, then the host's value, then
          V(http://127.0.0.1:9200), which is only a guess and gets no token.
      hermes_adapter_dkg_home:
        type: str
        description: The node's folder. Unset, the host's value, then E(DKG_HOME), then C(~/.dkg).
      hermes_adapter_use_node:
        type: bool
        description: V(false) keeps memory in the account's store alone. The node's tools and chat are off, and
          neither setup nor health asks for a node. Unset, V(true).
      hermes_adapter_context_graph:
        type: str
        description: The context graph that holds the memory. Unset, the host's value, then V(agent-context).
      hermes_adapter_memory_assertion:
        type: str
        description: The knowledge asset that holds the facts. Unset, the host's value, then V(memory).
      hermes_adapter_memory_mode:
        type: str
        description: V(provider), or its synonym V(primary), selects our memory provider. V(tools-only) leaves the
          selection alone and enables an ordinary plugin, which recalls and stores nothing. Unset, the host's value,
          then V(provider).
      hermes_adapter_publish_tool:
        type: str
        default: direct
        description: V(disabled) closes publishing, whatever C(allow_direct_publish) says.
      hermes_adapter_allow_direct_publish:
        type: bool
        default: false
        description: Let the agent publish to the chain, which is permanent and costs TRAC.
      hermes_adapter_allow_context_graph_admin_tools:
        type: bool
        default: false
        description: Let the agent change who takes part in a context graph.
      hermes_adapter_import_roots:
        type: list
        elements: str
        default: []
        description: The folders that the agent may import files from.
      hermes_adapter_store_turns:
        type: bool
        description: V(false) stores no conversation, and keeps recall and facts. Unset, V(true).
      hermes_adapter_store_work:
        type: bool
        description: A turn also keeps its commands, their exit codes, the error lines of those that failed, the
          paths that it changed and the branch. The node gets none of that. Unset, V(true).
      hermes_adapter_session_digest:
        type: bool
        description: 'A session starts with where its project was left: the last sessions there, and its newest
          facts. Unset, V(true).'
      hermes_adapter_import_history:
        type: bool
        description: Each run of setup imports the agent's past sessions, as far as memory lacks them. Unset, V(false).
      hermes_adapter_exclude_paths:
        type: list
        elements: str
        description: Nothing is stored or imported from a session in or below these folders. It also takes glob
          patterns, such as V(~/clients/*), and covers a repository's worktrees. Unset, V([]).
      hermes_adapter_recall_from:
        type: str
        description: Binds recall and the model's searches, facts included. V(project) leaves out other projects,
          and V(profile) also the turns of other agents and profiles. The developer's own search sees all. Unset,
          V(project).
      hermes_adapter_retention_days:
        type: int
        description: Older turns are never recalled or imported, and are erased within a day. Unset, they are kept.
      hermes_adapter_allow_sharing:
        type: raw
        description: Let the agent use public graphs and shared memory. A list names the graphs that are open. Unset,
          those of C(team_graphs).
      hermes_adapter_allow_messaging:
        type: bool
        description: Let the agent send messages to other nodes. Unset, V(false).
      hermes_adapter_team_graphs:
        type: list
        elements: str
        description: The teams' graphs, whose shared facts the agent recalls and in which it may share one. Unset,
          a role takes those of the host's C(dkg_teams).
      hermes_adapter_chat_owners:
        type: list
        elements: str
        description: Those whose direct chats count as the developer's own, each as C(platform:user_id). Unset,
          V([]).
      hermes_adapter_bridge:
        type: dict
        default: {}
        description: How the node's chat reaches Hermes. C(gateway_url), C(bridge_url) and C(bridge_health_url)
          are short for its addresses. A role gives them to the first profile only.
      hermes_adapter_gateway_url:
        type: str
        description: The API server of the profile's gateway. Unset, the profile keeps its port or gets one of its
          own. For one that is not on loopback, C(.env) is left alone and the node needs E(DKG_HERMES_API_SERVER_KEY).
      hermes_adapter_bridge_url:
        type: str
        description: A chat bridge of your own, on loopback only.
      hermes_adapter_bridge_health_url:
        type: str
        description: Where the node probes. It must lie below the gateway's or the bridge's address.
