---
- name: Converge the adapter
  # The history's tag counts only in --tags, since in --skip-tags it has to skip the import and not the setup.
  tags:
    - prime_adapter
    - prime
    - "{{ 'prime_adapter_history' if 'prime_adapter_history' in ansible_run_tags else 'prime' }}"
  block:
    # plugins/plugin_utils/_adapter_action.py checks the variables, and renders templates/dkg.json.j2.
    - name: Converge the adapter of each account
      dkg.fleet.prime_adapter:
        _role: true
      register: __prime_adapter

  always:
    - name: Publish the results
      ansible.builtin.set_fact:
        prime_adapter_result: "{{ __prime_adapter.results | default([__prime_adapter]) }}"
