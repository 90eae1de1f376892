---
# For laptops that roam. Put this file and a folder `knowledge` at the top of a git repository. Each developer, with no
# root, installs the collection once and runs this from cron or launchd:
#   ansible-pull --url REPOSITORY --inventory localhost,
- name: Connect every agent that this account has
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Set the policy, for the setup and for the report
      ansible.builtin.set_fact:
        dkg_agents: auto
        dkg_knowledge: ["{{ playbook_dir }}/knowledge"]
        dkg_policy:
          import_roots: [~/src]

    - name: Connect them
      ansible.builtin.import_role:
        name: dkg.fleet.dkg_adapter

# Bring report.json to the controller by whatever you have, such as a synced folder, and name it in dkg_report_merge.
- name: Write down how it is
  ansible.builtin.import_playbook: dkg.fleet.report
  vars:
    dkg_hosts: localhost
    dkg_report_dir: ~/.cache/dkg-report
