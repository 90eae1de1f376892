"""What a person typed, without what an editor or the agent put around it. The hooks and the readers both ask."""

from __future__ import annotations

import re

CLAUDES_NOTIFICATION = "<task-notification>"

_ADDED_BY_CLAUDE = r"(?s)<(ide_[a-z_]+|system-reminder)>(?:(?!<\1>).)*?</\1>\s*"
_FROM_AN_EDITOR, _REQUEST = "# Context from my IDE setup:", "## My request for Codex:"


def typed_in_claude(prompt: str) -> str:
    if prompt.startswith("<command-"):
        return " ".join([tagged("command-name", prompt), tagged("command-args", prompt)]).strip()
    return (re.sub(_ADDED_BY_CLAUDE, "", prompt) if "</" in prompt else prompt).strip()


def typed_in_codex(prompt: str) -> str:
    return (prompt.rpartition(_REQUEST)[2] if prompt.lstrip().startswith(_FROM_AN_EDITOR) else prompt).strip()


def tagged(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
