---
minor_changes:
  - dkg-fleet - ``mcp`` serves the tools to any MCP client, behind the same guards, and ``hook`` gives Claude Code and
    Codex recall and stored turns.
