---
# plugins/plugin_utils/_adapter_action.py checks the variables, and renders each agent's dkg.json.j2.
- name: Converge the agents of each account
  dkg.fleet.dkg_adapter:
    _role: true
  register: dkg_adapter_result
  tags:
    - dkg_adapter
    - agents
    - "{{ lookup('dkg.fleet._derive', 'agent_tags') }}"
