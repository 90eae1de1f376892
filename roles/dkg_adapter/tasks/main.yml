---
- name: Converge the agents
  tags:
    - dkg_adapter
    - agents
    - "{{ lookup('dkg.fleet._derive', 'agent_tags') }}"
  block:
    # plugins/plugin_utils/_adapter_action.py checks the variables, and renders each agent's dkg.json.j2.
    - name: Converge the agents of each account
      dkg.fleet.dkg_adapter:
        _role: true
      register: __dkg_adapter
  always:
    - name: Publish the results # noqa: var-naming[no-role-prefix]
      ansible.builtin.set_fact:
        dkg_adapter_result: "{{ __dkg_adapter.results | default([__dkg_adapter]) }}"
        prime_adapter_result: "{{ __dkg_adapter.by_agent.prime | default(omit) }}"
        hermes_adapter_result: "{{ __dkg_adapter.by_agent.hermes | default(omit) }}"
        claude_adapter_result: "{{ __dkg_adapter.by_agent.claude | default(omit) }}"
        codex_adapter_result: "{{ __dkg_adapter.by_agent.codex | default(omit) }}"
