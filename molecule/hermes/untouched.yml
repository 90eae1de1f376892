---
- name: See that nothing of ours is there
  hosts: all
  gather_facts: false
  tasks:
    - name: Ask for the status
      dkg.fleet.hermes_health:
        require: ["{{ expected_status | default('absent') }}"]

    - name: Read the developer's files
      ansible.builtin.slurp:
        src: ~/.hermes/{{ item }}
      loop: "{{ restored_files | default(['config.yaml', '.env']) }}"
      register: file
      failed_when: file.content | b64decode != original_files[item]
