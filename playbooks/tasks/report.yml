---
- name: Write the report
  dkg.fleet._report:
    dir: "{{ dkg_report_dir | default('dkg-report') }}"
    require: "{{ dkg_report_require | default(omit) }}"
    rollout: "{{ __dkg_is_rollout | default(false) }}"
  run_once: true # noqa: run-once[task]
  tags: [always]
