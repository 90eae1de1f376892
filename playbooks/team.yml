---
- name: Converge dkg_teams
  ansible.builtin.import_playbook: plays/team.yml
  vars:
    __dkg_team_mode: team
