---
# Runs the file __dkg_steps for each of __dkg_users, or without any for the account that the task runs as.
- name: Act for the account that the task runs as
  ansible.builtin.include_tasks:
    file: "{{ __dkg_steps }}"
    apply:
      tags: [always]
  when: not __dkg_users
  tags: [always]

- name: Act for each listed account
  ansible.builtin.include_tasks:
    file: "{{ __dkg_steps }}"
    apply:
      tags: [always]
      # Variables, because an inventory's ansible_become_user would beat the keyword.
      vars:
        ansible_become: true
        ansible_become_user: "{{ __dkg_user }}"
  loop: "{{ __dkg_users }}"
  loop_control:
    loop_var: __dkg_user
  tags: [always]
