---
- name: Check the choices
  ansible.builtin.assert:
    that:
      - dkg_offboard_memory | default('present') in ['present', 'absent']
      - dkg_offboard_node | default('present') in ['present', 'absent']
    fail_msg: dkg_offboard_memory and dkg_offboard_node must each be present or absent.
    quiet: true

- name: Find each agent's folders and profiles
  dkg.fleet.dkg_health:
    user: "{{ __dkg_user | default(omit) }}"
    agents: "{{ lookup('dkg.fleet._derive', 'all_agents') }}"
  register: __dkg_found

# Before the removal, so that a run which is cut short can be repeated.
- name: Record that the account was connected
  dkg.fleet._offboard:
    dir: "{{ dkg_report_dir | default('dkg-report') }}"
    account: "{{ __dkg_found.agents[0].user }}"
    found: "{{ __dkg_installs | length > 0 }}"
  vars: &account
    __dkg_installs: "{{ lookup('dkg.fleet._derive', 'found_installs', __dkg_found.agents) }}"
  register: __dkg_offboard

# First, because only an agent's dkg.json names a graph of its own.
- name: Erase the memory
  dkg.fleet.dkg_memory_archive: &erase
    user: "{{ __dkg_user | default(omit) }}"
    dkg_home: "{{ dkg_node_dkg_home | default(omit) }}"
    agent_dirs: "{{ __dkg_found.agents | map(attribute='installed_in') | flatten }}"
    state: erased
    what: all
  vars: *account
  when: dkg_offboard_memory | default('present') == 'absent' and __dkg_installs | length > 0
  register: __dkg_erasure

# With the agents goes the worker, which would tell the node later.
- name: Fail if the node still has the memory
  ansible.builtin.fail:
    msg: "{{ __dkg_erasure.not_cleared | last }}"
  when: __dkg_erasure.queued | default(0) > 0

- name: Remove each adapter
  dkg.fleet.dkg_adapter:
    user: "{{ __dkg_user | default(omit) }}"
    agents: "{{ __dkg_installs }}"
    state: absent
  vars: *account
  when: __dkg_installs | length > 0

- name: Examine each folder again
  dkg.fleet.dkg_health:
    user: "{{ __dkg_user | default(omit) }}"
    agents: "{{ __dkg_installs }}"
  vars: *account
  when: __dkg_installs | length > 0 and not ansible_check_mode
  register: __dkg_left

- name: Fail if anything is still connected
  ansible.builtin.fail:
    msg: "{{ __dkg_remains | join(' ') }}"
  when: __dkg_remains | length > 0
  vars:
    __dkg_remains: "{{ lookup('dkg.fleet._derive', 'remains', __dkg_left.agents | default([])) }}"

- name: Remove the node, and keep its wallets
  dkg.fleet.dkg_node:
    user: "{{ __dkg_user | default(omit) }}"
    dkg_home: "{{ dkg_node_dkg_home | default(omit) }}"
    bin_dirs: "{{ lookup('dkg.fleet._derive', 'list', 'dkg_node_bin_dirs') }}"
    state: absent
  when: dkg_offboard_node | default('present') == 'absent'
  register: __dkg_node_removal

- name: Erase the last turns and, of a node that is gone, its old files
  dkg.fleet.dkg_memory_archive:
    <<: *erase
    # A dry run has not stopped the node, so it cannot foresee a deep erase.
    deep: "{{ dkg_offboard_node | default('present') == 'absent' and not ansible_check_mode }}"
  vars: *account
  when: dkg_offboard_memory | default('present') == 'absent'
  register: __dkg_erasure

- name: Record that the account had a node or a memory
  dkg.fleet._offboard:
    dir: "{{ dkg_report_dir | default('dkg-report') }}"
    account: "{{ __dkg_found.agents[0].user }}"
    found: "{{ __dkg_node_removal is changed or __dkg_erasure is changed }}"
  register: __dkg_offboard
