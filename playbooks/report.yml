---
- name: Report on the fleet
  hosts: "{{ lookup('dkg.fleet._derive', 'gated_hosts') }}"
  strategy: "{{ lookup('dkg.fleet._derive', 'lockstep_strategy') }}"
  gather_facts: false
  vars:
    ansible_pipelining: "{{ dkg_pipelining | default(true) | bool }}"
  tasks:
    - name: Examine each host
      ansible.builtin.import_tasks: tasks/health.yml
      vars:
        __dkg_counts_use: true

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml

- name: Fail any host that did not pass
  ansible.builtin.import_playbook: plays/verdict.yml
