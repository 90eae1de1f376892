---
major_changes:
  - Claude Code and Codex share the machine's memory, through the playbooks ``claude`` and ``codex`` or by their names in
    ``dkg_agents``.
