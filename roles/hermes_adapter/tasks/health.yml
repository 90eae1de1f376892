---
# For plays that use `tasks_from: health`. The report and the rollout have playbooks/tasks/health.yml.
- name: Examine each profile of the account that the task runs as
  dkg.fleet.hermes_health: &arguments
    user: "{{ __hermes_adapter_user | default(omit) }}"
    profile: "{{ __hermes_adapter_profile }}"
    hermes_home: "{{ hermes_adapter_hermes_home }}"
    hermes_python: "{{ hermes_adapter_hermes_python }}"
  loop: "{{ [] if __hermes_adapter_users else __hermes_adapter_profiles }}"
  loop_control:
    loop_var: __hermes_adapter_profile
  register: __hermes_adapter_own_health

- name: Examine each profile of each listed account
  dkg.fleet.hermes_health: *arguments
  loop: "{{ __hermes_adapter_pairs }}"
  loop_control:
    loop_var: __hermes_adapter_pair
  vars:
    __hermes_adapter_user: "{{ __hermes_adapter_pair[0] }}"
    __hermes_adapter_profile: "{{ __hermes_adapter_pair[1] }}"
    ansible_become: true
    ansible_become_user: "{{ __hermes_adapter_pair[0] | default('') }}"
  register: __hermes_adapter_listed_health
