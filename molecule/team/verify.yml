---
- name: Tell Hermes something for the team
  hosts: ann
  gather_facts: false
  tasks:
    - name: Run Hermes, whose scripted model calls dkg_memory
      ansible.builtin.command:
        argv: "{{ agent.argv + ['Tell the team when deploys freeze.'] }}"
        chdir: "{{ agent.environment.HOME }}"
      environment: "{{ agent.environment }}"
      changed_when: true

    - name: List what the machine has
      ansible.builtin.command:
        argv: ["{{ agent.environment.HOME }}/.local/bin/dkg-fleet", list]
      register: listed
      changed_when: false
      failed_when: "'platform  by you' not in listed.stdout"

- name: Ask pi on the other host
  hosts: bob
  gather_facts: false
  tasks:
    - name: Run pi, whose scripted model repeats what it was shown
      ansible.builtin.command:
        argv: "{{ agent.argv + ['When do staging deploys freeze?'] }}"
        chdir: "{{ agent.environment.HOME }}"
      environment: "{{ agent.environment }}"
      register: answer
      changed_when: true
      until: "'<recalled-memory>' in answer.stdout"  # no prompt waits for recall, so a busy machine can miss one
      retries: 8
      delay: 0

    - name: See the fact, and its author
      ansible.builtin.assert:
        that:
          - recalled.claims == shared_fact
          - recalled.author == hostvars.ann.peer_id
      vars:
        recalled: "{{ answer.stdout_lines | select('match', '{.team') | first | from_json }}"
