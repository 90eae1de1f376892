---
# A play of its own, so that the recap charges the hosts that had the failure, and the others cost no task.
- name: Fail any host that did not pass
  hosts: "{{ lookup('dkg.fleet._derive', 'culprits') }}"
  gather_facts: false
  tasks:
    - name: Hold them to the gate
      ansible.builtin.assert:
        that: not __dkg_report.culprits
        fail_msg: "{{ __dkg_report.culprits[inventory_hostname] | default('') }}"
        quiet: true
      tags: [always]
