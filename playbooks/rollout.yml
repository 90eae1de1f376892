---
- name: See how the fleet is, and who is online
  hosts: "{{ dkg_hosts | default('all') }}"
  gather_facts: false
  vars: &pipelining
    ansible_pipelining: "{{ dkg_pipelining | default(true) | bool }}"
  tasks:
    - name: Examine each host
      ansible.builtin.import_tasks: tasks/health.yml

    - name: Line up the hosts that answered
      dkg.fleet._rollout:
        batches: "{{ dkg_rollout_batches | default(omit) }}"
        max_fail_percentage: "{{ dkg_rollout_max_fail_percentage | default(omit) }}"
        require: "{{ dkg_rollout_require | default(omit) }}"
      run_once: true # noqa: run-once[task]
      register: __dkg_rollout

    - name: Forget any earlier rollout of this run
      ansible.builtin.set_fact:
        __dkg_gate: {}
        __dkg_setup_failure: {}
      run_once: true # noqa: run-once[task]

- name: Roll out, batch by batch
  # Taken from the first play, since these two keywords see no inventory variables.
  hosts: "{{ __dkg_lineup.online or '!all' }}"
  serial: "{{ __dkg_lineup.batches }}"
  gather_facts: false
  ignore_unreachable: true
  vars:
    <<: *pipelining
    __dkg_lineup: >-
      {{ query('ansible.builtin.inventory_hostnames', [dkg_hosts | default('all')] | flatten | join(','))
         | map('extract', hostvars, '__dkg_rollout') | select('defined')
         | first | default({'online': [], 'batches': 1}) }}
  tasks:
    - name: Set the host up, and leave a failure to the gate
      block:
        - name: Set up Prime Agent's adapter
          ansible.builtin.import_role:
            name: dkg.fleet.prime_adapter
          when: "'prime' in dkg_agents | default('prime')"

        - name: Set up Hermes' adapter
          ansible.builtin.import_role:
            name: dkg.fleet.hermes_adapter
          when: "'hermes' in dkg_agents | default('prime')"
      rescue:
        - name: Remember the failure
          ansible.builtin.set_fact:
            __dkg_setup_failure: "{{ ansible_failed_result }}"

    - name: Examine each host
      ansible.builtin.import_tasks: tasks/health.yml

    - name: Hold the batch to the gate
      dkg.fleet._gate:
        max_fail_percentage: "{{ __dkg_rollout.max_fail_percentage }}"
        require: "{{ __dkg_rollout.require }}"
      run_once: true # noqa: run-once[task]
      register: __dkg_gate

    - name: Stop once the failure budget is spent
      ansible.builtin.meta: end_play
      when: __dkg_gate.halted

- name: Report on the rollout
  hosts: "{{ dkg_hosts | default('all') }}"
  gather_facts: false
  vars:
    __dkg_is_rollout: true
  tasks:
    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
