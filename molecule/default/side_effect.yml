---
- name: Disconnect
  ansible.builtin.import_playbook: dkg.fleet.prime
  vars:
    prime_adapter_state: disconnected

- name: See that the settings are as they were
  ansible.builtin.import_playbook: untouched.yml
  vars:
    expected_status: disconnected

- name: Reconnect
  ansible.builtin.import_playbook: dkg.fleet.prime

- name: See that it works again
  ansible.builtin.import_playbook: verify.yml

- name: Remove
  ansible.builtin.import_playbook: dkg.fleet.prime
  vars:
    prime_adapter_state: absent

- name: See that it is gone
  ansible.builtin.import_playbook: untouched.yml
