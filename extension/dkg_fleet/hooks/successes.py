"""Telling that a command has succeeded, for a host that calls the hook after every one. It imports no parser."""

from __future__ import annotations

import os

_LAST_BYTES = 1 << 20
_SIGNS = (b"rror", b"RROR", b"fail", b"FAIL", b"fatal", b"***", b"not found", b"No such", b"No module", b"denied")


def has_succeeded(agent: str, event: bytes) -> bool:
    """False if it cannot tell, and for any other event."""
    if agent == "claude":
        return b'"hook_event_name":"PostToolUse"' in event
    if agent == "codex" and b'"hook_event_name":"PostToolUse"' in event:
        return b'"exit_code":0,' in _codex_row(_field(event, b"transcript_path"), _field(event, b"tool_use_id"))
    if agent == "gemini" and b'"hook_event_name":"AfterTool"' in event:
        return b"\\nExit Code: " not in event
    if agent == "copilot" and b'"toolResult":{' in event:
        return b" with exit code " not in event or b' with exit code 0>"' in event
    return False


def may_hide_a_failure(event: bytes) -> bool:
    """As `pytest | tail` does. It errs towards yes."""
    command = event.partition(b'"command":"')[2].replace(b'\\"', b"").partition(b'"')[0]
    has_parts = any(map(command.__contains__, (b"|", b";", b"\\n")))
    return has_parts and any(map(event.__contains__, _SIGNS))


def _codex_row(transcript: bytes, call: bytes) -> bytes:
    """Its hook is not told the exit code, but its transcript has that by then."""
    try:
        with open(transcript, "rb") as rows:
            rows.seek(max(0, os.fstat(rows.fileno()).st_size - _LAST_BYTES))
            _before, found, after = rows.read().rpartition(b'"type":"CommandExecution","id":"%b"' % call)
    except (OSError, ValueError):
        return b""
    return after.partition(b"\n")[0] if found else b""


def _field(event: bytes, name: bytes) -> bytes:
    return event.partition(b'"%b":"' % name)[2].partition(b'"')[0]
