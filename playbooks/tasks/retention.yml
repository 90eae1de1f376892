---
- name: Erase the turns that are older than retention_days
  dkg.fleet.dkg_memory_archive:
    user: "{{ __dkg_user | default(omit) }}"
    state: erased
    what: expired
