---
# After `dkg auth rotate` on a host, or a new value in its vault: store the new token, and prove that it works.
# Chat goes on meanwhile, because a bridge also accepts the token in the node's own auth.token.
- name: Store each host's current token
  ansible.builtin.import_playbook: dkg.fleet.prime

- name: Fail unless the node and every bridge accept it
  ansible.builtin.import_playbook: dkg.fleet.report
  vars:
    dkg_report_require: [ready, idle]
