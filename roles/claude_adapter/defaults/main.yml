---
# meta/argument_specs.yml describes each variable. Null leaves the choice to the host.
claude_adapter_state: present
claude_adapter_users: []
claude_adapter_agent_dir: null

# dkg.json. A key that is null follows dkg_policy too.
claude_adapter_config_template: null
claude_adapter_config: {}
claude_adapter_daemon_url: null
claude_adapter_dkg_home: null
claude_adapter_bridge_token: null
claude_adapter_context_graph: null
claude_adapter_memory_assertion: null
claude_adapter_memory_mode: null
claude_adapter_mcp_tools: null
claude_adapter_allow_direct_publish: "{{ dkg_policy.allow_direct_publish | default(false) }}"
claude_adapter_allow_context_graph_admin_tools: "{{ dkg_policy.allow_context_graph_admin_tools | default(false) }}"
claude_adapter_import_roots: "{{ dkg_policy.import_roots | default([]) }}"
claude_adapter_store_turns: null
claude_adapter_exclude_paths: null
claude_adapter_recall_from: null
claude_adapter_retention_days: null
claude_adapter_allow_sharing: null
claude_adapter_allow_messaging: null
claude_adapter_team_graphs: null
