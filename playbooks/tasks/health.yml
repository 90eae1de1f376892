---
# A host that fails or does not answer stays in the play, because it is a row of the report too.
- name: Examine each host
  tags: [always]
  ignore_errors: true # noqa: ignore-errors
  ignore_unreachable: true
  # An ssh connection that another playbook left open never notices that its laptop has gone.
  timeout: "{{ dkg_health_timeout | default(45) }}"
  block:
    - name: Examine the adapters of the account that the task runs as
      dkg.fleet._module: &call
        name: dkg.fleet.{{ __dkg_install.agent ~ '_health' if 'agent' in __dkg_install else '_installs' }}
        arguments: "{{ lookup('dkg.fleet._derive', 'health_arguments', **__dkg_install) }}"
      loop: "{{ lookup('dkg.fleet._derive', 'installs', listed=false) }}"
      loop_control:
        loop_var: __dkg_install
      register: __dkg_own_health

    - name: Examine the adapters of each listed account, and look for others
      dkg.fleet._module: *call
      loop: "{{ lookup('dkg.fleet._derive', 'installs', listed=true) }}"
      loop_control:
        loop_var: __dkg_install
      # Variables, because an inventory's ansible_become_user would beat the keyword.
      vars:
        ansible_become: true
        ansible_become_user: "{{ __dkg_install.user | default('') }}"
      register: __dkg_listed_health
