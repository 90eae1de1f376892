---
requires_ansible: ">=2.19.0"
action_groups:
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
  # These take url and user.
  prismer:
    - prismer_dispatch
    - prismer_health
plugin_routing:
  # Modules with nothing to prepare on the controller share one action plugin.
  modules:
    _installs: {action_plugin: dkg.fleet._module}
    prime_transcripts_info: {action_plugin: dkg.fleet._module}
