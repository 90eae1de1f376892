---
- name: Converge the adapter
  tags: [hermes_adapter, hermes]
  block:
    # plugins/plugin_utils/_adapter_action.py checks the variables, and renders templates/dkg.json.j2.
    - name: Converge each profile of each account
      dkg.fleet.hermes_adapter:
        _role: true
      register: __hermes_adapter

  always:
    - name: Publish the results
      ansible.builtin.set_fact:
        hermes_adapter_result: "{{ __hermes_adapter.results | default([__hermes_adapter]) }}"
