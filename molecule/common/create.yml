---
- name: Start the scenario's ssh hosts
  hosts: localhost
  gather_facts: false
  vars:
    # The job and async_status expand the default's ~ differently when HOME is not the account's own.
    ansible_async_dir: "{{ molecule_ephemeral_directory }}/async"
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
      environment:
        PYTHONPATH: extension
      async: 1200
      poll: 0
      changed_when: true
      register: stage

    # A stage that ends fails this task at once, with its output.
    - name: Wait for its inventory
      ansible.builtin.async_status:
        jid: "{{ stage.ansible_job_id }}"
      register: job
      until: job is finished or (molecule_ephemeral_directory ~ '/stage.ready') is exists
      retries: 120
      delay: 1
