---
# ansible-playbook examples/offboard.yml -i INVENTORY -e leaver=laptop-3
# The node and the memory in it are the developer's, and stay.
- name: Take every adapter, and its copy of the token, off the machine
  ansible.builtin.import_playbook: dkg.fleet.offboard
  vars:
    dkg_hosts: "{{ leaver | default('') }}"
