---
- name: Install
  ansible.builtin.import_playbook: dkg.fleet.hermes
