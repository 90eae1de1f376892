---
- name: Import the past sessions of the account that the task runs as
  dkg.fleet.prime_history: &arguments
    user: "{{ __prime_adapter_user | default(omit) }}"
    agent_dir: "{{ prime_adapter_agent_dir }}"
  when: not prime_adapter_users
  register: __prime_adapter_history
  # A node that is down is no failure: setup has warned of it, and the next run imports.
  failed_when: &unexplained
    - __prime_adapter_history is failed
    - "'degraded' not in prime_adapter_result | map(attribute='status')"

- name: Import the past sessions of each listed account
  dkg.fleet.prime_history: *arguments
  loop: "{{ __prime_adapter_users }}"
  loop_control:
    loop_var: __prime_adapter_user
  vars:
    ansible_become: true
    ansible_become_user: "{{ __prime_adapter_user | default('') }}"
  register: __prime_adapter_history
  failed_when: *unexplained
