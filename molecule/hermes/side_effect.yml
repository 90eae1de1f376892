---
- name: Disconnect
  ansible.builtin.import_playbook: dkg.fleet.hermes
  vars:
    hermes_adapter_state: disconnected
    hermes_adapter_restore_provider: true

- name: See that the former provider is back
  ansible.builtin.import_playbook: untouched.yml
  vars:
    expected_status: disconnected
    restored_files: [config.yaml]

- name: Reconnect
  ansible.builtin.import_playbook: dkg.fleet.hermes

- name: See that it works again
  ansible.builtin.import_playbook: verify.yml

- name: Remove
  ansible.builtin.import_playbook: dkg.fleet.hermes
  vars:
    hermes_adapter_state: absent

- name: See that it is gone
  ansible.builtin.import_playbook: untouched.yml
