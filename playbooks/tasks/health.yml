---
# A host that fails or does not answer stays in the play, because it is a row of the report too.
- name: Examine Prime Agent's adapter
  ansible.builtin.import_role:
    name: dkg.fleet.prime_adapter
    tasks_from: health
  when: "'prime' in dkg_agents | default('prime')"
  ignore_errors: true # noqa: ignore-errors
  ignore_unreachable: true
