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
    - name: Forget any earlier offboarding of this run
      ansible.builtin.set_fact:
        __dkg_offboard:
          accounts: {}

    - name: Offboard each account
      ansible.builtin.include_tasks: tasks/each_account.yml
      vars:
        __dkg_steps: offboard.yml
        __dkg_users: "{{ lookup('dkg.fleet._derive', 'leavers') }}"

    - name: Look in the login account for the agents that have no list
      dkg.fleet.dkg_health:
        agents: "{{ lookup('dkg.fleet._derive', 'unlisted_agents') }}"
      when: lookup('dkg.fleet._derive', 'unlisted_agents') | length > 0
      register: __dkg_login

    - name: Fail if that account is connected, since no list names it
      ansible.builtin.fail:
        msg: >-
          {{ __dkg_unlisted[0].user }} is in no list of accounts, and is still connected in
          {{ __dkg_unlisted | map(attribute='installed_in') | flatten | join(', ') }}.
          Name the accounts that leave in dkg_offboard_users.
      when: __dkg_unlisted | length > 0
      vars:
        __dkg_unlisted: "{{ __dkg_login.agents | default([]) | selectattr('installed_in') | rejectattr('user', 'in', __dkg_offboard.accounts) }}"

    - name: Fail if the leaver is still in a team
      ansible.builtin.fail:
        msg: "{{ __dkg_team.failures[inventory_hostname] }}"
      when: inventory_hostname in __dkg_team.failures | default({})

    - name: Fail if there was nothing to remove, now or before
      dkg.fleet._offboard:
        dir: "{{ dkg_report_dir | default('dkg-report') }}"
      register: __dkg_verdict

    - name: Say what was found
      ansible.builtin.debug:
        msg: "{{ __dkg_verdict.msg }}"
