---
# After `dkg auth rotate` on a host, or a new value in its vault: store the new token, and prove that it works.
- name: Store each host's current token
  ansible.builtin.import_playbook: dkg.fleet.prime

- name: Restart each node that still presents its old token, which the bridges now refuse
  hosts: "{{ dkg_hosts | default('all') }}"
  gather_facts: false
  vars:
    stale: "{{ prime_adapter_result | selectattr('node_restart_needed') | map(attribute='user') }}"
  roles:
    - role: dkg.fleet.dkg_node
      when: stale | length > 0
      dkg_node_state: restarted
      dkg_node_users: "{{ stale if prime_adapter_users | default([]) or dkg_users | default([]) else [] }}"

- name: Fail unless the node and every bridge accept it
  ansible.builtin.import_playbook: dkg.fleet.report
  vars:
    dkg_report_require: [ready, idle]
