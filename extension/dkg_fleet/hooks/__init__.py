"""What Claude Code and Codex start: the hook and the MCP server."""
