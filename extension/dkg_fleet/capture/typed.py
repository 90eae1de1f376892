"""What a person typed, or a command printed, without what the agent put around it. For hooks and readers alike."""

from __future__ import annotations

import re
import zlib

GEMINIS_REPLY_TO_A_SUMMARY = b'[{"text":"Got it. Thanks for the additional context!"}]'
CLAUDES_NOTIFICATION = "<task-notification>"

_ADDED_BY_CLAUDE = r"(?s)<(ide_[a-z_]+|system-reminder)>(?:(?!<\1>).)*?</\1>\s*"
_ADDED_BY_GEMINI = r"(?s)<(hook_context|session_context)>(?:(?!<\1>).)*?</\1>"
_NO_SPACE = dict.fromkeys(map(ord, " \t\r\n"))
_FROM_AN_EDITOR, _REQUEST = "# Context from my IDE setup:", "## My request for Codex:"


def typed_in_claude(prompt: str) -> str:
    if prompt.startswith("<command-"):
        return " ".join([tagged("command-name", prompt), tagged("command-args", prompt)]).strip()
    return (re.sub(_ADDED_BY_CLAUDE, "", prompt) if "</" in prompt else prompt).strip()


def typed_in_codex(prompt: str) -> str:
    return (prompt.rpartition(_REQUEST)[2] if prompt.lstrip().startswith(_FROM_AN_EDITOR) else prompt).strip()


def tagged(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def typed_in_gemini(prompt: str) -> str:
    """It puts what hooks say, and the files that are named with @, into the prompt."""
    return re.sub(_ADDED_BY_GEMINI, "", prompt.partition("--- Content from referenced files ---")[0]).strip()


def mark_of(session_id: str, prompt: str) -> str:
    """By which a prompt is found in the transcript, if its host gives it no id that both have."""
    return f"{zlib.crc32(f'{session_id}{prompt}'.translate(_NO_SPACE)[:2000].encode(errors='replace')):x}"


def gemini_outcome(result: str) -> tuple[int | None, str]:
    """A shell command's exit code and output. The code is None if it goes on in the background."""
    found = re.search(
        r"(?s)Output: (.*?)(?:\nExit Code: (\d+))?(\n(?:Signal|Background PIDs): [^\n]*)*\nProcess Group", result
    )
    return (None if found[3] and not found[2] else int(found[2] or 0), found[1]) if found else (None, "")
