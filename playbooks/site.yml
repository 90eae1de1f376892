---
- name: Roll out the node and the agents, from a bare account on
  ansible.builtin.import_playbook: rollout.yml
  vars:
    __dkg_is_site: true
