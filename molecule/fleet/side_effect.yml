---
- name: Roll out to a canary whose node is down
  hosts: localhost
  gather_facts: false
  vars:
    report: "{{ lookup('ansible.builtin.file', molecule_ephemeral_directory ~ '/report.json') | from_json }}"
  tasks:
    - name: Run the rollout, which must fail
      ansible.builtin.command:
        argv:
          - ansible-playbook
          - dkg.fleet.rollout
          - --inventory={{ molecule_ephemeral_directory }}/inventory/hosts.json
          - --extra-vars=dkg_hosts=offline,canary,not-installed,drifted
          - --extra-vars=dkg_report_dir={{ molecule_ephemeral_directory | quote }}
      register: rollout
      changed_when: true
      failed_when: rollout.rc != 2

    - name: See whom it names
      ansible.builtin.assert:
        that:
          - report.rollout.failed == ['canary']
          - report.rollout.pending == ['offline']
          - report.rollout.untouched == ['not-installed', 'drifted']

- name: See that the rest were left as they were
  hosts: not-installed,drifted
  gather_facts: false
  tasks:
    - name: Ask for the status
      dkg.fleet.prime_health:
        require: [absent, drifted]
