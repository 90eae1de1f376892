---
- name: Connect Hermes to the DKG node
  hosts: "{{ lookup('dkg.fleet._derive', 'hosts') }}"
  gather_facts: false
  vars:
    ansible_pipelining: "{{ dkg_pipelining | default(true) | bool }}"
  tasks:
    - name: Check what every host is to get
      ansible.builtin.import_tasks: tasks/knowledge.yml

    - name: Run the role, which checks its own variables
      ansible.builtin.import_role:
        name: dkg.fleet.hermes_adapter
        rolespec_validate: false
