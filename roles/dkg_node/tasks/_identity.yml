---
- name: Save or restore the identity of the account that the task runs as
  dkg.fleet.dkg_node_backup: &arguments
    state: "{{ __dkg_node_identity }}"
    user: "{{ __dkg_node_user | default(omit) }}"
    dkg_home: "{{ dkg_node_dkg_home }}"
    recipients: "{{ dkg_node_backup_recipients }}"
    dest: "{{ lookup('dkg.fleet._derive', 'node_backup_folder', __dkg_node_user | default('')) }}"
    src: >-
      {{ dkg_node_restore_from or lookup('dkg.fleet._derive', 'node_backup_folder', __dkg_node_user | default('')) }}
    private_key: "{{ dkg_node_restore_key }}"
    passphrase: "{{ dkg_node_restore_passphrase }}"
  when: not dkg_node_users

- name: Save or restore the identity of each listed account
  dkg.fleet.dkg_node_backup: *arguments
  loop: "{{ lookup('dkg.fleet._derive', 'users', 'dkg_node') }}"
  loop_control:
    loop_var: __dkg_node_user
  # Variables, because an inventory's ansible_become_user would beat the keyword.
  vars:
    ansible_become: true
    ansible_become_user: "{{ __dkg_node_user | default('') }}"
