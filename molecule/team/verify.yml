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

    - name: Have Hermes mend a failure
      ansible.builtin.command:
        argv: "{{ agent.argv + ['Make the check pass.'] }}"
        chdir: "{{ agent.environment.HOME }}/shop"
      environment: "{{ agent.environment }}"
      changed_when: true

    - name: Find that turn
      ansible.builtin.command:
        argv: ["{{ agent.environment.HOME }}/.local/bin/dkg-fleet", search, capacitor, --json]
      register: found
      changed_when: false

    - name: Share its fix
      ansible.builtin.command:
        argv: ["{{ agent.environment.HOME }}/.local/bin/dkg-fleet", share, "{{ (found.stdout | from_json)['items'][0].id }}", --yes]
      changed_when: true

- name: Ask pi on the other host
  hosts: bob
  gather_facts: false
  tasks:
    - name: Take in what the team has shared
      ansible.builtin.command:
        argv: ["{{ agent.environment.HOME }}/.local/bin/dkg-fleet", sync]
      changed_when: true

    - name: Run pi, whose scripted model repeats what it was shown
      ansible.builtin.command:
        argv: "{{ agent.argv + ['When do staging deploys freeze?'] }}"
        chdir: "{{ agent.environment.HOME }}"
      environment: "{{ agent.environment }}"
      register: answer
      changed_when: true

    - name: See the fact, and its author
      ansible.builtin.assert:
        that:
          - recalled.claims == shared_fact
          - recalled.author == hostvars.ann.peer_id
      vars:
        recalled: "{{ answer.stdout_lines | select('search', 'claims') | first | from_json }}"

    - name: Run pi into the same failure
      ansible.builtin.command:
        argv: "{{ agent.argv + ['Run sh check.sh'] }}"
        chdir: "{{ agent.environment.HOME }}/shop"
      environment: "{{ agent.environment }}"
      register: answer
      changed_when: true

    - name: See the fix, and its author
      ansible.builtin.assert:
        that:
          - fix.mended_by == ['touch ready']
          - fix.author == hostvars.ann.peer_id
      vars:
        fix: "{{ answer.stdout_lines | select('search', 'mended_by') | first | from_json }}"
