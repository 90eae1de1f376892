---
- name: Converge the adapter
  tags: [claude_adapter, claude]
  block:
    # plugins/plugin_utils/_adapter_action.py checks the variables, and renders templates/dkg.json.j2.
    - name: Converge the adapter of each account
      dkg.fleet.claude_adapter:
        _role: true
      register: __claude_adapter

  always:
    - name: Publish the results
      ansible.builtin.set_fact:
        claude_adapter_result: "{{ __claude_adapter.results | default([__claude_adapter]) }}"
