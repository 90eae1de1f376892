---
- name: Converge the adapter
  tags: [codex_adapter, codex]
  block:
    # plugins/plugin_utils/_adapter_action.py checks the variables, and renders templates/dkg.json.j2.
    - name: Converge the adapter of each account
      dkg.fleet.codex_adapter:
        _role: true
      register: __codex_adapter

  always:
    - name: Publish the results
      ansible.builtin.set_fact:
        codex_adapter_result: "{{ __codex_adapter.results | default([__codex_adapter]) }}"
