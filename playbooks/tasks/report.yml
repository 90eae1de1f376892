---
# The play that follows has to be plays/verdict.yml, which fails the run.
- name: Write the report
  dkg.fleet._report:
    dir: "{{ dkg_report_dir | default('dkg-report') }}"
    require: "{{ dkg_report_require | default(omit) }}"
    forbid: "{{ dkg_report_forbid | default(omit) }}"
    stale_days: "{{ dkg_report_stale_days | default(omit) }}"
    merge: "{{ dkg_report_merge | default(omit) }}"
    rollout: "{{ __dkg_is_rollout | default(false) }}"
  run_once: true # noqa: run-once[task]
  register: __dkg_report
  tags: [always]
