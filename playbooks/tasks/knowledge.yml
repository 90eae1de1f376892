---
- name: Check the files of dkg_knowledge
  ansible.builtin.assert:
    that: lookup('dkg.fleet._derive', 'check_knowledge')
    quiet: true
  run_once: true # noqa: run-once[task]
  tags: [always]
