"""`dkg-fleet hook AGENT`, which Claude Code and Codex run when a session starts, before a prompt and after a turn."""

from __future__ import annotations
