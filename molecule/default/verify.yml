---
- name: See that the adapter works
  hosts: all
  gather_facts: false
  tasks:
    - name: Ask for the status
      dkg.fleet.prime_health:
        require: [idle]
