---
- name: Set the host up, and leave a failure to the gate
  block:
    - name: Run the node's role, in site, and then the agents'
      ansible.builtin.include_role:
        name: dkg.fleet.{{ __dkg_role }}
        rolespec_validate: false # each role checks its own variables
      loop: "{{ ['dkg_node', 'dkg_adapter'] if __dkg_has_node else ['dkg_adapter'] }}"
      vars:
        __dkg_has_node: "{{ __dkg_is_site is defined and lookup('dkg.fleet._derive', 'uses_node') }}"
      loop_control:
        loop_var: __dkg_role
      tags: [always]

    - name: Keep to retention_days
      ansible.builtin.include_tasks: each_account.yml
      vars:
        __dkg_steps: retention.yml
        __dkg_users: "{{ lookup('dkg.fleet._derive', 'agent_users') }}"
      when: __dkg_is_site is defined
      tags: [retention]
  rescue:
    - name: Remember the failure
      ansible.builtin.set_fact:
        __dkg_setup_failure: "{{ ansible_failed_result }}"
      tags: [always]

- name: Examine each host, and have its agents load the release
  ansible.builtin.import_tasks: health.yml
  vars:
    __dkg_is_gate: true

- name: Hold the batch to the gate
  ansible.builtin.set_fact:
    __dkg_gate: "{{ lookup('dkg.fleet._derive', 'gate') }}"
  run_once: true # noqa: run-once[task]
  tags: [always]
