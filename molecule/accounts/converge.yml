---
- name: Install for two accounts, although the inventory says to become root
  ansible.builtin.import_playbook: dkg.fleet.prime
  vars:
    prime_adapter_users: [ada, grace]

- name: Connect Hermes for the same two
  ansible.builtin.import_playbook: dkg.fleet.hermes
  vars:
    hermes_adapter_users: [ada, grace]
