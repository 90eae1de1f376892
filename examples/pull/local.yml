---
# For laptops that roam. Put this file at the top of a git repository. Each developer, with no root, installs the
# collection once and runs this from cron or launchd:
#   ansible-pull --url REPOSITORY --inventory localhost,
- name: Connect this account's Prime Agent
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    dkg_policy:
      allow_direct_publish: false
      allow_context_graph_admin_tools: false
      allow_sharing: false
      allow_messaging: false
  roles:
    - role: dkg.fleet.prime_adapter
      prime_adapter_import_roots:
        - ~/src
