---
# Made by `make docs` from the settings in _shared/config.py and the options in _agents/table.py.
# meta/argument_specs.yml describes each variable. Null leaves the choice to the policy or the host.
prime_adapter_state: "{{ dkg_adapter_state | default('present') }}"
prime_adapter_users: []
prime_adapter_agent_dir: null
prime_adapter_preserve_settings: false
prime_adapter_register_with_node: true
prime_adapter_service: auto
prime_adapter_config_template: null
prime_adapter_config: {}
prime_adapter_daemon_url: null
prime_adapter_dkg_home: null
prime_adapter_bridge_token: null
prime_adapter_use_node: null
prime_adapter_context_graph: null
prime_adapter_memory_assertion: null
prime_adapter_memory_mode: null
prime_adapter_allow_direct_publish: >-
  {{ dkg_agent_policy.prime.allow_direct_publish | default(dkg_policy.allow_direct_publish) | default(false) }}
prime_adapter_allow_context_graph_admin_tools: >-
  {{ dkg_agent_policy.prime.allow_context_graph_admin_tools | default(dkg_policy.allow_context_graph_admin_tools) | default(false) }}
prime_adapter_import_roots: >-
  {{ dkg_agent_policy.prime.import_roots | default(dkg_policy.import_roots) | default([]) }}
prime_adapter_store_turns: null
prime_adapter_store_work: null
prime_adapter_session_digest: null
prime_adapter_import_history: null
prime_adapter_exclude_paths: null
prime_adapter_recall_from: null
prime_adapter_retention_days: null
prime_adapter_allow_sharing: null
prime_adapter_allow_messaging: null
prime_adapter_team_graphs: null
