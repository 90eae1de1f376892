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

- name: Try the canary
  # These two keywords see no inventory variables, so they take what the first play found.
  hosts: "{{ __dkg_lineup.online or '!all' }}"
  serial: "{{ __dkg_lineup.canaries }}"
  gather_facts: false
  ignore_unreachable: true
  vars: &lineup
    <<: *pipelining
    __dkg_lineup: >-
      {{ query('ansible.builtin.inventory_hostnames', [dkg_hosts | default('all')] | flatten | join(','))
         | map('extract', hostvars, '__dkg_rollout') | select('defined')
         | first | default({'online': [], 'canaries': 1, 'batches': 1}) }}
  tasks:
    - name: Set up and judge
      ansible.builtin.import_tasks: tasks/batch.yml

    - name: Go on, unless the canary went offline and the next has to take its place
      ansible.builtin.meta: end_play
      when: __dkg_gate.has_judged

- name: Roll out to the rest, batch by batch
  hosts: "{{ '!all' if __dkg_tried | selectattr('halted') else __dkg_lineup.online[__dkg_tried | length :] or '!all' }}"
  serial: "{{ __dkg_lineup.batches }}"
  gather_facts: false
  ignore_unreachable: true
  vars:
    <<: *lineup
    __dkg_tried: "{{ __dkg_lineup.online | map('extract', hostvars, '__dkg_gate') | select | default([]) }}"
  tasks:
    - name: Set up and judge
      ansible.builtin.import_tasks: tasks/batch.yml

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
