---
- name: Check the choices
  ansible.builtin.assert:
    that:
      - dkg_offboard_memory | default('present') in ['present', 'absent']
      - dkg_offboard_node | default('present') in ['present', 'absent']
    fail_msg: dkg_offboard_memory and dkg_offboard_node must each be present or absent.
    quiet: true

- name: Find each agent's folders and profiles
  dkg.fleet._module:
    name: dkg.fleet.{{ __dkg_agent }}_health
    arguments: "{{ lookup('dkg.fleet._derive', 'health_arguments', __dkg_agent) | combine(__dkg_account) }}"
  loop: "{{ lookup('dkg.fleet._derive', 'all_agents') }}"
  loop_control:
    loop_var: __dkg_agent
  vars: &account
    __dkg_account:
      user: "{{ __dkg_user | default(none) }}"
    __dkg_installs: "{{ lookup('dkg.fleet._derive', 'found_installs', __dkg_found.results) }}"
  register: __dkg_found

# First, because only an agent's dkg.json names a graph of its own.
- name: Erase the memory
  dkg.fleet.dkg_memory_archive: &erase
    user: "{{ __dkg_user | default(omit) }}"
    dkg_home: "{{ dkg_node_dkg_home | default(omit) }}"
    agent_dirs: "{{ __dkg_installs | map(attribute='folder') }}"
    state: erased
    what: all
  vars: *account
  when: dkg_offboard_memory | default('present') == 'absent' and __dkg_installs | length > 0

- name: Remove each adapter
  dkg.fleet._module:
    name: dkg.fleet.{{ __dkg_install.agent }}_adapter
    arguments: "{{ __dkg_install.arguments | combine(__dkg_account, {'state': 'absent'}) }}"
  loop: "{{ __dkg_installs }}"
  loop_control:
    loop_var: __dkg_install
    label: "{{ __dkg_install.folder }}"
  vars: *account

- name: Say that this account had none
  ansible.builtin.debug:
    msg: No adapter is installed for {{ __dkg_found.results[0].user }}. To act for others, set dkg_offboard_users.
  vars: *account
  when: __dkg_installs | length == 0

- name: Remove the node, and keep its wallets
  dkg.fleet.dkg_node:
    user: "{{ __dkg_user | default(omit) }}"
    dkg_home: "{{ dkg_node_dkg_home | default(omit) }}"
    bin_dirs: "{{ lookup('dkg.fleet._derive', 'list', 'dkg_node_bin_dirs') }}"
    state: absent
  when: dkg_offboard_node | default('present') == 'absent'

- name: Erase the last turns and, of a node that is gone, its old files
  dkg.fleet.dkg_memory_archive:
    <<: *erase
    # A dry run has not stopped the node, so it cannot foresee a deep erase.
    deep: "{{ dkg_offboard_node | default('present') == 'absent' and not ansible_check_mode }}"
  vars: *account
  when: dkg_offboard_memory | default('present') == 'absent'
