---
- name: See that nothing of ours is there
  hosts: all
  gather_facts: false
  tasks:
    - name: Ask for the status
      dkg.fleet.prime_health:
        require: ["{{ expected_status | default('absent') }}"]

    - name: Read the settings
      ansible.builtin.slurp:
        src: ~/.prime/agent/settings.json
      register: settings
      failed_when: settings.content | b64decode != original_settings
