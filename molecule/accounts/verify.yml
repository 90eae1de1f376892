---
- name: Report on three accounts
  ansible.builtin.import_playbook: dkg.fleet.report
  vars:
    prime_adapter_users: [ada, grace, ops]
    dkg_report_dir: /run/report

- name: See that each file is where it belongs
  hosts: all
  gather_facts: false
  vars:
    ansible_pipelining: true
    rows: "{{ (lookup('ansible.builtin.file', '/run/report/report.json') | from_json).rows }}"
  tasks:
    - name: Compare the statuses, which are degraded for want of a node
      ansible.builtin.assert:
        that: "rows | items2dict('user', 'status') == {'ada': 'degraded', 'grace': 'degraded', 'ops': 'absent'}"

    - name: See that root found the installs of Hermes, which dkg_agents does not name
      ansible.builtin.assert:
        that: "(rows | selectattr('unlisted', 'defined') | first).unlisted | items2dict('user', 'agent') == expected"
      vars:
        expected: {ada: hermes, grace: hermes}

    - name: Look for files in a home that are not its owner's
      ansible.builtin.command:
        argv: [find, "/run/homes/{{ item }}'s home", -not, -user, "{{ item }}"]
      loop: [ada, grace, ops]
      register: strays
      changed_when: false
      failed_when: strays.rc != 0 or strays.stdout != ''

    - name: Read where each account's node sends its chat
      ansible.builtin.command:
        argv: [grep, gatewayUrl, "/run/homes/{{ item }}'s home/.hermes/dkg.json"]
      loop: [ada, grace]
      register: gateways
      changed_when: false

    - name: See that each gateway has a port of its own
      ansible.builtin.assert:
        that: gateways.results[0].stdout != gateways.results[1].stdout

    - name: See that root is refused in somebody else's folder
      dkg.fleet.prime_adapter:
        agent_dir: /run/homes/ada's home/.prime/agent
      register: as_root
      failed_when: "'become_user: ada' not in as_root.msg | default('')"

    - name: Remove it for one account
      ansible.builtin.import_role:
        name: dkg.fleet.prime_adapter
      vars:
        prime_adapter_users: [ada]
        prime_adapter_state: absent

    - name: See that the other still has it
      ansible.builtin.command: find /run/homes -name .prime
      register: found
      changed_when: false
      failed_when: found.stdout_lines != ["/run/homes/grace's home/.prime"]

    - name: Remove Hermes' adapter for the other account
      ansible.builtin.import_role:
        name: dkg.fleet.hermes_adapter
      vars:
        hermes_adapter_users: [grace]
        hermes_adapter_state: absent

    - name: See that the first still has it
      ansible.builtin.command: find /run/homes -name .hermes
      register: found
      changed_when: false
      failed_when: found.stdout_lines != ["/run/homes/ada's home/.hermes"]
