---
# An offline host is not passed over: it fails the run.
- name: Take every agent off the leavers' accounts
  hosts: "{{ lookup('dkg.fleet._derive', 'required_hosts') }}"
  gather_facts: false
  vars:
    ansible_pipelining: "{{ dkg_pipelining | default(true) | bool }}"
  tasks:
    - name: Offboard each account
      ansible.builtin.include_tasks: tasks/each_account.yml
      vars:
        __dkg_steps: offboard.yml
        __dkg_users: "{{ lookup('dkg.fleet._derive', 'users', 'dkg_offboard') }}"
