---
- name: See that the adapter works
  hosts: all
  gather_facts: false
  tasks:
    - name: Ask for the status
      dkg.fleet.hermes_health:
        hermes_python: "{{ hermes_adapter_hermes_python }}"
        require: [idle]
