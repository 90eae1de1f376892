---
- name: Set the host up, and leave a failure to the gate
  block:
    - name: Run the role of each of its agents
      ansible.builtin.include_role:
        name: dkg.fleet.{{ __dkg_agent }}_adapter
      loop: "{{ lookup('dkg.fleet._derive', 'agents') }}"
      loop_control:
        loop_var: __dkg_agent
      tags: [always]
  rescue:
    - name: Remember the failure
      ansible.builtin.set_fact:
        __dkg_setup_failure: "{{ ansible_failed_result }}"
      tags: [always]

- name: Examine each host
  ansible.builtin.import_tasks: health.yml

- name: Hold the batch to the gate
  ansible.builtin.set_fact:
    __dkg_gate: "{{ lookup('dkg.fleet._derive', 'gate') }}"
  run_once: true # noqa: run-once[task]
  tags: [always]
