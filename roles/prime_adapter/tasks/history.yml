---
- name: Import the past sessions of the account that the task runs as
  dkg.fleet.prime_history: &arguments
    user: "{{ __prime_adapter_user | default(omit) }}"
    agent_dir: "{{ prime_adapter_agent_dir }}"
    _config: "{{ lookup('dkg.fleet._derive', 'config', 'prime') }}"
  when: not lookup('dkg.fleet._derive', 'users', 'prime_adapter')

- name: Import the past sessions of each listed account
  dkg.fleet.prime_history: *arguments
  loop: "{{ lookup('dkg.fleet._derive', 'users', 'prime_adapter') }}"
  loop_control:
    loop_var: __prime_adapter_user
  vars:
    ansible_become: true
    ansible_become_user: "{{ __prime_adapter_user | default('') }}"
