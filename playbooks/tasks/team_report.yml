---
- name: Remember a failure
  ansible.builtin.set_fact:
    __dkg_setup_failure:
      msg: "{{ __dkg_team.failures[inventory_hostname] }}"
  when: inventory_hostname in __dkg_team.failures

- name: Examine each host
  ansible.builtin.import_tasks: health.yml
