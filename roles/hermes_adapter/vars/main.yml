---
# An empty name stands for the folder that hermes_home names.
__hermes_adapter_profiles: "{{ [hermes_adapter_profiles] | flatten | unique or [hermes_adapter_profile or ''] }}"
__hermes_adapter_pairs: "{{ [hermes_adapter_users] | flatten | product(__hermes_adapter_profiles) }}"
