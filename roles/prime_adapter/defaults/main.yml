---
# meta/argument_specs.yml describes each variable. Null leaves the choice to the host.
prime_adapter_state: present
prime_adapter_users: []
prime_adapter_agent_dir: null
prime_adapter_preserve_settings: false
prime_adapter_register_with_node: true
prime_adapter_service: auto
prime_adapter_import_history: false

# dkg.json. A key that is null follows dkg_policy too.
prime_adapter_config_template: null
prime_adapter_config: {}
prime_adapter_daemon_url: null
prime_adapter_dkg_home: null
prime_adapter_bridge_token: null
prime_adapter_context_graph: null
prime_adapter_memory_assertion: null
prime_adapter_memory_mode: null
prime_adapter_allow_direct_publish: "{{ dkg_policy.allow_direct_publish | default(false) }}"
prime_adapter_allow_context_graph_admin_tools: "{{ dkg_policy.allow_context_graph_admin_tools | default(false) }}"
prime_adapter_import_roots: "{{ dkg_policy.import_roots | default([]) }}"
prime_adapter_store_turns: null
prime_adapter_exclude_paths: null
prime_adapter_recall_from: null
prime_adapter_retention_days: null
prime_adapter_allow_sharing: null
prime_adapter_allow_messaging: null
prime_adapter_team_graphs: null
