---
- name: Bring the teams up to date
  hosts: "{{ lookup('dkg.fleet._derive', 'team_hosts') }}"
  strategy: "{{ lookup('dkg.fleet._derive', 'lockstep_strategy') }}"
  gather_facts: false
  vars:
    ansible_pipelining: "{{ dkg_pipelining | default(true) | bool }}"
  tags: [team]
  tasks:
    - name: Read dkg_teams
      dkg.fleet._team:
        begin: true
      run_once: true # noqa: run-once[task]
      register: __dkg_team

    - name: Stop here if there is no team
      ansible.builtin.meta: end_play
      when: __dkg_team.hosts is falsy

    - name: Leave out the hosts that are in none
      ansible.builtin.meta: end_host
      when: inventory_hostname not in __dkg_team.hosts

    - name: Take the first step
      ansible.builtin.include_tasks: ../tasks/team_step.yml
      when: __dkg_team.calls is truthy

    - name: Publish the results
      ansible.builtin.set_fact:
        dkg_team_result: "{{ __dkg_team.teams }}"
      run_once: true # noqa: run-once[task]

    - name: Fail each host on which a step failed
      ansible.builtin.fail:
        msg: "{{ __dkg_team.failures[inventory_hostname] }}"
      when: __dkg_team_mode == 'team' and inventory_hostname in __dkg_team.failures

    - name: Leave the outcome to the report
      ansible.builtin.include_tasks: ../tasks/team_report.yml
      when: __dkg_team_mode == 'site' and __dkg_gate.verdicts[inventory_hostname] | default('') == 'passed'
