---
- name: Converge the adapter
  tags: [codex_adapter, codex]
  block:
    # plugins/action/codex_adapter.py reads and checks the role's variables.
    - name: Converge the adapter of each account
      dkg.fleet.codex_adapter:
        _role: true
      register: __codex_adapter

  always:
    - name: Publish the results
      ansible.builtin.set_fact:
        codex_adapter_result: "{{ __codex_adapter.results | default([__codex_adapter]) }}"
