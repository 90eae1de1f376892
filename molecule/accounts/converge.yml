---
- name: Install for two accounts, although the inventory says to become root
  ansible.builtin.import_playbook: dkg.fleet.prime
  vars:
    prime_adapter_users: [ada, grace]
