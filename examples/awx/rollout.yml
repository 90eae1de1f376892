---
- name: Set up the agents in gated batches
  ansible.builtin.import_playbook: dkg.fleet.rollout
