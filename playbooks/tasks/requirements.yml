---
- name: Look for what the node needs
  dkg.fleet.dkg_node_info:
    user: "{{ __dkg_user | default(omit) }}"
    dkg_home: "{{ dkg_node_dkg_home | default(omit) }}"
    bin_dirs: "{{ lookup('dkg.fleet._derive', 'list', 'dkg_node_bin_dirs') }}"
  register: __dkg_node
  # The host's own batch meets the same trouble, and charges it to the host.
  ignore_errors: true # noqa: ignore-errors
  ignore_unreachable: true

- name: Say how to get it
  ansible.builtin.debug:
    msg: "{{ __dkg_node.unmet_requirements }}"
  when: __dkg_node.unmet_requirements | default([]) | length > 0 and not __dkg_node.running
