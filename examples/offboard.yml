---
# ansible-playbook examples/offboard.yml -i INVENTORY -e leaver=laptop-3
# The node and the memory in it are the developer's, and stay.
# Mind the default: a dkg_hosts that is undefined means every host.
- name: Take the adapter and its copy of the token off the machine
  ansible.builtin.import_playbook: dkg.fleet.prime
  vars:
    dkg_hosts: "{{ leaver | default('!all') }}"
    prime_adapter_state: absent

- name: Fail unless it is gone, as when the laptop was offline
  ansible.builtin.import_playbook: dkg.fleet.report
  vars:
    dkg_hosts: "{{ leaver | default('!all') }}"
    dkg_report_require: [absent]
