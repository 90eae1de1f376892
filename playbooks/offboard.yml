---
# First, so that a leaver whose laptop cannot be reached is still taken out of its teams.
- name: Take the leavers out of their teams
  ansible.builtin.import_playbook: plays/team.yml
  vars:
    __dkg_team_mode: offboard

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

    - name: Fail if the leaver is still in a team
      ansible.builtin.fail:
        msg: "{{ __dkg_team.failures[inventory_hostname] }}"
      when: inventory_hostname in __dkg_team.failures | default({})
