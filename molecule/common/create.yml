---
- name: Start the scenario's ssh hosts
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start the stage
      ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - -m
          - tests.support.stage
          - "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_NAME') }}"
          - "{{ molecule_ephemeral_directory }}"
        chdir: "{{ playbook_dir }}/../.."
      async: 1200
      poll: 0
      changed_when: true

    - name: Wait for its inventory
      ansible.builtin.wait_for:
        path: "{{ molecule_ephemeral_directory }}/stage.ready"
        timeout: 120
