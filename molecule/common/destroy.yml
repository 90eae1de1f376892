---
- name: Stop the scenario's ssh hosts
  hosts: localhost
  gather_facts: false
  vars:
    pid_file: "{{ molecule_ephemeral_directory }}/stage.pid"
  tasks:
    - name: End the stage, which cleans up after itself
      ansible.builtin.shell: kill "$(cat {{ pid_file | quote }})"
      args:
        removes: "{{ pid_file }}"

    - name: Wait for that
      ansible.builtin.wait_for:
        path: "{{ pid_file }}"
        state: absent
        timeout: 60
