---
# A host that fails or does not answer stays in the play, so that the others go on without it.
- name: Have the nodes {{ __dkg_team.title }}
  dkg.fleet._module:
    name: dkg.fleet.{{ __dkg_call.module }}
    arguments: "{{ __dkg_call.arguments | combine(lookup('dkg.fleet._derive', 'team_node', __dkg_call.module, __dkg_call.user)) }}"
    listed_user: "{{ __dkg_call.user or omit }}"
  loop: "{{ __dkg_team.calls[inventory_hostname] | default([]) }}"
  loop_control:
    loop_var: __dkg_call
    label: "{{ __dkg_call.label }}"
  register: __dkg_team_calls
  ignore_errors: true # noqa: ignore-errors
  ignore_unreachable: true
  timeout: "{{ dkg_health_timeout | default(45) if __dkg_team.is_first else 0 }}"

- name: Plan the next step
  dkg.fleet._team:
  run_once: true # noqa: run-once[task]
  register: __dkg_team

- name: Take it
  ansible.builtin.include_tasks: team_step.yml
  when: __dkg_team.calls is truthy
