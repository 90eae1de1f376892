---
# Made by `make docs` from the settings in _shared/config.py and the options in _agents/table.py.
# meta/argument_specs.yml describes each variable. Null leaves the choice to the policy or the host.
claude_adapter_state: "{{ dkg_adapter_state | default('present') }}"
claude_adapter_users: []
claude_adapter_agent_dir: null
claude_adapter_config_template: null
claude_adapter_config: {}
claude_adapter_daemon_url: null
claude_adapter_dkg_home: null
claude_adapter_bridge_token: null
claude_adapter_use_node: null
claude_adapter_context_graph: null
claude_adapter_memory_assertion: null
claude_adapter_memory_mode: null
claude_adapter_mcp_tools: null
claude_adapter_allow_direct_publish: >-
  {{ dkg_agent_policy.claude.allow_direct_publish | default(dkg_policy.allow_direct_publish) | default(false) }}
claude_adapter_allow_context_graph_admin_tools: >-
  {{ dkg_agent_policy.claude.allow_context_graph_admin_tools | default(dkg_policy.allow_context_graph_admin_tools) | default(false) }}
claude_adapter_import_roots: >-
  {{ dkg_agent_policy.claude.import_roots | default(dkg_policy.import_roots) | default([]) }}
claude_adapter_store_turns: null
claude_adapter_store_work: null
claude_adapter_session_digest: null
claude_adapter_import_history: null
claude_adapter_exclude_paths: null
claude_adapter_recall_from: null
claude_adapter_retention_days: null
claude_adapter_allow_sharing: null
claude_adapter_allow_messaging: null
claude_adapter_team_graphs: null
