---
- name: Set the host up, and leave a failure to the gate
  block:
    - name: Set up Prime Agent's adapter
      ansible.builtin.import_role:
        name: dkg.fleet.prime_adapter
      when: dkg_agents | default('prime') | string is search('prime|both')

    - name: Set up Hermes' adapter
      ansible.builtin.import_role:
        name: dkg.fleet.hermes_adapter
      when: dkg_agents | default('prime') | string is search('hermes|both')
  rescue:
    - name: Remember the failure
      ansible.builtin.set_fact:
        __dkg_setup_failure: "{{ ansible_failed_result }}"

- name: Examine each host
  ansible.builtin.import_tasks: health.yml

- name: Hold the batch to the gate
  dkg.fleet._gate:
    max_fail_percentage: "{{ __dkg_rollout.max_fail_percentage }}"
    require: "{{ __dkg_rollout.require or omit }}"
  run_once: true # noqa: run-once[task]
  register: __dkg_gate
