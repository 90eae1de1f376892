---
- name: Converge the adapter
  tags: [hermes_adapter]
  block:
    - name: Converge each profile of the account that the task runs as
      dkg.fleet.hermes_adapter: &arguments
        state: "{{ hermes_adapter_state }}"
        user: "{{ __hermes_adapter_user | default(omit) }}"
        profile: "{{ __hermes_adapter_profile }}"
        hermes_home: "{{ hermes_adapter_hermes_home }}"
        hermes_python: "{{ hermes_adapter_hermes_python }}"
        # An address has one port, so it goes to the first profile, as Mode B does.
        config: >-
          {{ lookup('dkg.fleet._derive', 'config', 'hermes')
             | combine({} if __hermes_adapter_is_first else __hermes_adapter_no_addresses) }}
        preserve_provider: "{{ hermes_adapter_preserve_provider }}"
        restore_provider: "{{ hermes_adapter_restore_provider }}"
        shares_machine: "{{ __hermes_adapter_users | length > 1 }}"
        mode_b: "{{ hermes_adapter_mode_b if __hermes_adapter_is_first else {} }}"
        # A node has one Hermes record. Any profile may turn out to hold it, so each gets to give it up.
        register_with_node: >-
          {{ hermes_adapter_register_with_node | bool
             and (hermes_adapter_state != 'present' or __hermes_adapter_is_first) }}
      loop: "{{ [] if hermes_adapter_users else __hermes_adapter_profiles }}"
      loop_control:
        loop_var: __hermes_adapter_profile
      register: __hermes_adapter_own

    - name: Converge each profile of each listed account
      dkg.fleet.hermes_adapter: *arguments
      loop: "{{ __hermes_adapter_pairs }}"
      loop_control:
        loop_var: __hermes_adapter_pair
      # Variables, because an inventory's ansible_become_user would beat the keyword.
      vars:
        __hermes_adapter_user: "{{ __hermes_adapter_pair[0] }}"
        __hermes_adapter_profile: "{{ __hermes_adapter_pair[1] }}"
        ansible_become: true
        ansible_become_user: "{{ __hermes_adapter_pair[0] | default('') }}"
      register: __hermes_adapter_listed

  always:
    - name: Publish the results
      ansible.builtin.set_fact:
        hermes_adapter_result: >-
          {{ (__hermes_adapter_listed if hermes_adapter_users else __hermes_adapter_own).results | default([]) }}
