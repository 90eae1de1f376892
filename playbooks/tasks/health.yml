---
# A host that fails or does not answer stays in the play, because it is a row of the report too.
- name: Examine the adapters of each account, and look for others
  dkg.fleet._module:
    name: dkg.fleet.{{ 'dkg_health' if __dkg_account.installs else '_installs' }}
    arguments: "{{ lookup('dkg.fleet._derive', 'health_arguments', **__dkg_account) }}"
    listed_user: "{{ __dkg_account.user or omit }}"
  loop: "{{ lookup('dkg.fleet._derive', 'examinations') }}"
  loop_control:
    loop_var: __dkg_account
    label: "{{ __dkg_account.user or 'login' }}"
  register: __dkg_health
  # One account's counts of use belong in no log. The report shows everything else in this result.
  no_log: "{{ __dkg_counts_use is defined }}"
  ignore_errors: true # noqa: ignore-errors
  ignore_unreachable: true
  # An ssh connection that another playbook left open never notices that its laptop has gone.
  # A gate adds the limit of load_release, or a release that hangs would pass for a host that is offline.
  timeout: "{{ dkg_health_timeout | default(45) | int + (90 if __dkg_is_gate is defined else 0) }}"
  tags: [always]
