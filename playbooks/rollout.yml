---
# The playbook's own tasks are tagged always, so that --tags chooses among the roles and never drops a gate.
- name: See how the fleet is, and who is online
  hosts: "{{ lookup('dkg.fleet._derive', 'gated_hosts') }}"
  strategy: "{{ lookup('dkg.fleet._derive', 'lockstep_strategy') }}"
  gather_facts: false
  vars: &pipelining
    ansible_pipelining: "{{ dkg_pipelining | default(true) | bool }}"
  tasks:
    - name: Check what every host is to get
      ansible.builtin.import_tasks: tasks/knowledge.yml

    - name: Examine each host
      ansible.builtin.import_tasks: tasks/health.yml

    - name: Check for what dkg.fleet does not install
      when: __dkg_is_site is defined and lookup('dkg.fleet._derive', 'is_online')
      tags: [always]
      block:
        - name: Check for Node.js
          ansible.builtin.include_tasks: tasks/each_account.yml
          vars:
            __dkg_steps: requirements.yml
            __dkg_users: "{{ lookup('dkg.fleet._derive', 'users', 'dkg_node') }}"
          when: lookup('dkg.fleet._derive', 'uses_node')

        - name: Say how to get an agent that is missing
          ansible.builtin.debug:
            msg: "{{ __dkg_missing }}"
          when: __dkg_missing | length > 0
          vars:
            __dkg_missing: "{{ lookup('dkg.fleet._derive', 'missing_agents') }}"

    - name: Line up the hosts that answered
      dkg.fleet._rollout:
        batches: "{{ dkg_rollout_batches | default(omit) }}"
        max_fail_percentage: "{{ dkg_rollout_max_fail_percentage | default(omit) }}"
        require: "{{ dkg_rollout_require | default(omit) }}"
        forbid: "{{ dkg_rollout_forbid | default(omit) }}"
      run_once: true # noqa: run-once[task]
      register: __dkg_rollout
      tags: [always]

    - name: Forget any earlier rollout of this run
      ansible.builtin.set_fact:
        __dkg_gate: {}
        __dkg_setup_failure: {}
      run_once: true # noqa: run-once[task]
      tags: [always]

- name: Try the canary
  hosts: "{{ __dkg_schedule.hosts }}"
  strategy: "{{ lookup('dkg.fleet._derive', 'lockstep_strategy') }}"
  serial: "{{ __dkg_schedule.canaries }}"
  gather_facts: false
  ignore_unreachable: true
  vars: &schedule
    <<: *pipelining
    __dkg_schedule: "{{ lookup('dkg.fleet._derive', 'schedule') }}"
  tasks:
    - name: Set up and judge
      ansible.builtin.import_tasks: tasks/batch.yml

    - name: Go on, unless the canary went offline and the next has to take its place
      ansible.builtin.meta: end_play
      when: __dkg_gate.has_judged
      tags: [always]

- name: Roll out to the rest, batch by batch
  hosts: "{{ __dkg_schedule.hosts }}"
  strategy: "{{ lookup('dkg.fleet._derive', 'lockstep_strategy') }}"
  serial: "{{ __dkg_schedule.batches }}"
  gather_facts: false
  ignore_unreachable: true
  vars: *schedule
  tasks:
    - name: Set up and judge
      ansible.builtin.import_tasks: tasks/batch.yml

    - name: Stop once the failure budget is spent
      ansible.builtin.meta: end_play
      when: __dkg_gate.halted
      tags: [always]

- name: In site, join the teams
  ansible.builtin.import_playbook: plays/team.yml
  vars:
    __dkg_team_mode: "{{ 'site' if __dkg_is_site is defined else '' }}"

- name: Report on the rollout
  hosts: "{{ lookup('dkg.fleet._derive', 'gated_hosts') }}"
  strategy: "{{ lookup('dkg.fleet._derive', 'lockstep_strategy') }}"
  gather_facts: false
  vars:
    __dkg_is_rollout: true
  tasks:
    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml

- name: Fail any host that did not pass
  ansible.builtin.import_playbook: plays/verdict.yml
