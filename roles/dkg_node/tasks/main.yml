---
- name: Converge the node
  tags: [dkg_node, node]
  block:
    # plugins/action/dkg_node.py reads and checks the role's variables.
    - name: Converge the node of each account
      dkg.fleet.dkg_node:
        _role: true
      register: __dkg_node

  always:
    - name: Publish the results
      ansible.builtin.set_fact:
        dkg_node_result: "{{ __dkg_node.results | default([__dkg_node]) }}"
