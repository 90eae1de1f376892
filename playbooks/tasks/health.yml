---
# A host that fails or does not answer stays in the play, because it is a row of the report too.
- name: Examine Prime Agent's adapter
  ansible.builtin.import_role:
    name: dkg.fleet.prime_adapter
    tasks_from: health
  when: dkg_agents | default('prime') | string is search('prime|both')
  ignore_errors: true # noqa: ignore-errors
  ignore_unreachable: true

- name: Examine Hermes' adapter
  ansible.builtin.import_role:
    name: dkg.fleet.hermes_adapter
    tasks_from: health
  when: dkg_agents | default('prime') | string is search('hermes|both')
  ignore_errors: true # noqa: ignore-errors
  ignore_unreachable: true
