---
# For plays that use `tasks_from: health`. The report and the rollout have playbooks/tasks/health.yml.
- name: Examine the adapter of the account that the task runs as
  dkg.fleet.prime_health: &arguments
    user: "{{ __prime_adapter_user | default(omit) }}"
    agent_dir: "{{ prime_adapter_agent_dir }}"
  when: not lookup('dkg.fleet._derive', 'users', 'prime_adapter')
  register: __prime_adapter_own_health

- name: Examine the adapter of each listed account
  dkg.fleet.prime_health: *arguments
  loop: "{{ lookup('dkg.fleet._derive', 'users', 'prime_adapter') }}"
  loop_control:
    loop_var: __prime_adapter_user
  vars:
    ansible_become: true
    ansible_become_user: "{{ __prime_adapter_user | default('') }}"
  register: __prime_adapter_listed_health
