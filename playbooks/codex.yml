---
- name: Connect Codex to the DKG node
  hosts: "{{ dkg_hosts | default('all') }}"
  gather_facts: false
  vars:
    ansible_pipelining: "{{ dkg_pipelining | default(true) | bool }}"
  roles:
    - dkg.fleet.codex_adapter
