---
- name: Restore the node's identity
  ansible.builtin.include_tasks:
    file: _identity.yml
    apply:
      tags: [dkg_node]
  vars:
    __dkg_node_identity: restored
  when: dkg_node_restore_key is truthy
  tags: [dkg_node]

- name: Converge the node
  tags: [dkg_node]
  block:
    - name: Converge the node of the account that the task runs as
      dkg.fleet.dkg_node: &arguments
        state: "{{ dkg_node_state }}"
        user: "{{ __dkg_node_user | default(omit) }}"
        dkg_home: "{{ dkg_node_dkg_home }}"
        timeout: "{{ dkg_node_timeout }}"
        network: "{{ dkg_node_network }}"
        port: "{{ lookup('dkg.fleet._derive', 'node_port', __dkg_node_user | default('')) }}"
        _port_shared_with: "{{ lookup('dkg.fleet._derive', 'node_port_shared_with', __dkg_node_user | default('')) }}"
        public_name: "{{ dkg_node_public_name }}"
        auto_update: "{{ dkg_node_auto_update }}"
        service: "{{ dkg_node_service }}"
        linger: "{{ dkg_node_linger }}"
        fund: "{{ dkg_node_fund }}"
        faucet_url: "{{ dkg_node_faucet_url }}"
        cli_version: "{{ dkg_node_cli_version }}"
        bin_dirs: "{{ dkg_node_bin_dirs }}"
      when: not dkg_node_users
      register: __dkg_node_own

    - name: Converge the node of each listed account
      dkg.fleet.dkg_node: *arguments
      loop: "{{ lookup('dkg.fleet._derive', 'users', 'dkg_node') }}"
      loop_control:
        loop_var: __dkg_node_user
      # Variables, because an inventory's ansible_become_user would beat the keyword.
      vars:
        ansible_become: true
        ansible_become_user: "{{ __dkg_node_user | default('') }}"
      register: __dkg_node_listed

  always:
    - name: Publish the results
      ansible.builtin.set_fact:
        dkg_node_result: "{{ __dkg_node_listed.results if dkg_node_users else [__dkg_node_own] }}"

- name: Back up the node's identity
  ansible.builtin.include_tasks:
    file: _identity.yml
    apply:
      tags: [dkg_node]
  vars:
    __dkg_node_identity: saved
  when: dkg_node_backup_recipients is truthy
  tags: [dkg_node]
