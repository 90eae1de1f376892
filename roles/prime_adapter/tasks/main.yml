---
- name: Converge the adapter
  tags: [prime_adapter]
  block:
    - name: Converge the adapter for the account that the task runs as
      dkg.fleet.prime_adapter: &arguments
        state: "{{ prime_adapter_state }}"
        user: "{{ __prime_adapter_user | default(omit) }}"
        agent_dir: "{{ prime_adapter_agent_dir }}"
        config: "{{ lookup('dkg.fleet._derive', 'config', 'prime') }}"
        preserve_settings: "{{ prime_adapter_preserve_settings }}"
        service: "{{ prime_adapter_service }}"
        register_with_node: "{{ prime_adapter_register_with_node }}"
      when: not prime_adapter_users
      register: __prime_adapter_own

    - name: Converge the adapter for each listed account
      dkg.fleet.prime_adapter: *arguments
      loop: "{{ lookup('dkg.fleet._derive', 'users', 'prime_adapter') }}"
      loop_control:
        loop_var: __prime_adapter_user
      # Variables, because an inventory's ansible_become_user would beat the keyword.
      vars:
        ansible_become: true
        ansible_become_user: "{{ __prime_adapter_user | default('') }}"
      register: __prime_adapter_listed

  always:
    - name: Publish the results
      ansible.builtin.set_fact:
        prime_adapter_result: "{{ __prime_adapter_listed.results if prime_adapter_users else [__prime_adapter_own] }}"

- name: Import past sessions
  ansible.builtin.include_tasks:
    file: history.yml
    apply:
      tags: &tags [prime_adapter, prime_adapter_history]
  tags: *tags
  when: prime_adapter_import_history | bool and prime_adapter_state == 'present'
