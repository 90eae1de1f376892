---
- name: Report
  ansible.builtin.import_playbook: dkg.fleet.report
  vars:
    dkg_report_dir: "{{ molecule_ephemeral_directory }}"

- name: See that each host is named rightly
  hosts: healthy
  gather_facts: false
  vars:
    rows: "{{ (lookup('ansible.builtin.file', molecule_ephemeral_directory ~ '/report.json') | from_json).rows }}"
  tasks:
    - name: Compare the status and the failed checks
      ansible.builtin.assert:
        that:
          - row.status == item.status
          - row.checks | rejectattr('ok') | map(attribute='name') | list == item.failed
        quiet: true
      vars:
        row: "{{ rows | selectattr('host', 'eq', item.host) | first }}"
      loop:
        - { host: healthy, status: ready, failed: [] }
        - { host: idle, status: idle, failed: [] }
        - { host: drifted, status: drifted, failed: [config] }
        - { host: stale-token, status: degraded, failed: [token] }
        - { host: not-installed, status: absent, failed: [installed] }
        - { host: offline, status: unreachable, failed: [connection] }

    - name: Get an answer from the real agent
      dkg.fleet.prime_message:
        text: Hello
      register: answer
      failed_when: "answer.text != 'Echo: Hello'"
