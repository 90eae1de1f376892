---
# Made by `make docs` from the settings in _shared/config.py and the options in _agents/table.py.
# meta/argument_specs.yml describes each variable. Null leaves the choice to the policy or the host.
codex_adapter_state: "{{ dkg_adapter_state | default('present') }}"
codex_adapter_users: []
codex_adapter_agent_dir: null
codex_adapter_config_template: null
codex_adapter_config: {}
codex_adapter_daemon_url: null
codex_adapter_dkg_home: null
codex_adapter_bridge_token: null
codex_adapter_use_node: null
codex_adapter_context_graph: null
codex_adapter_memory_assertion: null
codex_adapter_memory_mode: null
codex_adapter_mcp_tools: null
codex_adapter_allow_direct_publish: >-
  {{ dkg_agent_policy.codex.allow_direct_publish | default(dkg_policy.allow_direct_publish) | default(false) }}
codex_adapter_allow_context_graph_admin_tools: >-
  {{ dkg_agent_policy.codex.allow_context_graph_admin_tools | default(dkg_policy.allow_context_graph_admin_tools) | default(false) }}
codex_adapter_import_roots: >-
  {{ dkg_agent_policy.codex.import_roots | default(dkg_policy.import_roots) | default([]) }}
codex_adapter_store_turns: null
codex_adapter_store_work: null
codex_adapter_session_digest: null
codex_adapter_import_history: null
codex_adapter_exclude_paths: null
codex_adapter_recall_from: null
codex_adapter_retention_days: null
codex_adapter_allow_sharing: null
codex_adapter_allow_messaging: null
codex_adapter_team_graphs: null
