---
- name: Connect Hermes on one host
  ansible.builtin.import_playbook: dkg.fleet.hermes
  vars:
    dkg_hosts: ann

- name: Connect pi on the other
  ansible.builtin.import_playbook: dkg.fleet.prime
  vars:
    dkg_hosts: bob
