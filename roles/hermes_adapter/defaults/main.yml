---
# Made by `make docs` from the settings in _shared/config.py and the options in _agents/table.py.
# meta/argument_specs.yml describes each variable. Null leaves the choice to the policy or the host.
hermes_adapter_state: "{{ dkg_adapter_state | default('present') }}"
hermes_adapter_users: []
hermes_adapter_hermes_home: null
hermes_adapter_profile: null
hermes_adapter_hermes_python: null
hermes_adapter_profiles: []
hermes_adapter_preserve_provider: false
hermes_adapter_restore_provider: false
hermes_adapter_register_with_node: true
hermes_adapter_mode_b: {}
hermes_adapter_config_template: null
hermes_adapter_config: {}
hermes_adapter_daemon_url: null
hermes_adapter_dkg_home: null
hermes_adapter_use_node: null
hermes_adapter_context_graph: null
hermes_adapter_memory_assertion: null
hermes_adapter_memory_mode: null
hermes_adapter_publish_tool: >-
  {{ dkg_agent_policy.hermes.publish_tool | default(dkg_policy.publish_tool) | default('direct') }}
hermes_adapter_allow_direct_publish: >-
  {{ dkg_agent_policy.hermes.allow_direct_publish | default(dkg_policy.allow_direct_publish) | default(false) }}
hermes_adapter_allow_context_graph_admin_tools: >-
  {{ dkg_agent_policy.hermes.allow_context_graph_admin_tools | default(dkg_policy.allow_context_graph_admin_tools) | default(false) }}
hermes_adapter_import_roots: >-
  {{ dkg_agent_policy.hermes.import_roots | default(dkg_policy.import_roots) | default([]) }}
hermes_adapter_store_turns: null
hermes_adapter_store_work: null
hermes_adapter_session_digest: null
hermes_adapter_import_history: null
hermes_adapter_exclude_paths: null
hermes_adapter_recall_from: null
hermes_adapter_retention_days: null
hermes_adapter_allow_sharing: null
hermes_adapter_allow_messaging: null
hermes_adapter_team_graphs: null
hermes_adapter_chat_owners: null
hermes_adapter_bridge: >-
  {{ dkg_agent_policy.hermes.bridge | default(dkg_policy.bridge) | default({}) }}
hermes_adapter_gateway_url: null
hermes_adapter_bridge_url: null
hermes_adapter_bridge_health_url: null
