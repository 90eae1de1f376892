---
requires_ansible: ">=2.19.0"
action_groups:
  # These take agents and user.
  agents:
    - dkg_adapter
    - dkg_health
  # These all take agent_dir and user.
  prime:
    - prime_adapter
    - prime_health
    - prime_history
    - prime_message
    - prime_transcripts_info
  # These take profile, hermes_home, hermes_python and user.
  hermes:
    - hermes_adapter
    - hermes_health
  # These take agent_dir and user.
  claude:
    - claude_adapter
    - claude_health
  codex:
    - codex_adapter
    - codex_health
  # These take url and user.
  prismer:
    - prismer_dispatch
    - prismer_health
  # These take dkg_home and user.
  node:
    - dkg_context_graph
    - dkg_node
    - dkg_node_backup
    - dkg_node_info
plugin_routing:
  # Modules with nothing to prepare on the controller share one action plugin.
  modules:
    dkg_context_graph: {action_plugin: dkg.fleet._module}
    _team_info: {action_plugin: dkg.fleet._module}
    dkg_node_info: {action_plugin: dkg.fleet._module}
    dkg_memory_archive: {action_plugin: dkg.fleet._module}
    _installs: {action_plugin: dkg.fleet._module}
    prime_transcripts_info: {action_plugin: dkg.fleet._module}
