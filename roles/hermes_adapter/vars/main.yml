---
# `-e` gives a list as text with commas, and a dictionary as JSON.
__hermes_adapter_users: >-
  {{ hermes_adapter_users.split(',') | map('trim') | select
     if hermes_adapter_users is string else hermes_adapter_users or [] }}
# An empty name stands for the folder that hermes_home names.
__hermes_adapter_profiles: >-
  {{ (hermes_adapter_profiles.split(',') | map('trim') | select
      if hermes_adapter_profiles is string else hermes_adapter_profiles or []) | unique or [hermes_adapter_profile or ''] }}
__hermes_adapter_pairs: "{{ __hermes_adapter_users | product(__hermes_adapter_profiles) if hermes_adapter_users else [] }}"

__hermes_adapter_config: >-
  {{ lookup('ansible.builtin.template', __hermes_adapter_template) | from_json
     | combine(hermes_adapter_config | from_yaml if hermes_adapter_config is string else hermes_adapter_config) }}
# The user's folders come first, or the role's own dkg.json.j2 would win over one of that name.
__hermes_adapter_template: >-
  {{ query('ansible.builtin.first_found', hermes_adapter_config_template, skip=true,
           paths=[playbook_dir ~ '/templates', playbook_dir, 'templates' | realpath, '.' | realpath])
     | first | default(hermes_adapter_config_template)
     if hermes_adapter_config_template else 'dkg.json.j2' }}
__hermes_adapter_is_first: "{{ not hermes_adapter_profiles or __hermes_adapter_profile == __hermes_adapter_profiles[0] }}"
__hermes_adapter_config_of_the_rest: >-
  {{ __hermes_adapter_config | combine({'bridge': {}, 'gateway_url': none, 'bridge_url': none, 'bridge_health_url': none}) }}
