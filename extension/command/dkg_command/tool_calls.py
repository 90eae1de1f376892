"""The session that a tool call comes from. The server itself knows only the folder that it was started in."""

from __future__ import annotations

import glob
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dkg_runtime.coding_agents import CLAUDE, CODEX
from dkg_runtime.settings import Settings
from dkg_runtime.text import Json, as_text

from .callers import folder_of
from .claude_transcript import folders_in_turn, turn_of_call

_TRANSCRIPT_SECONDS = 3  # Claude Code writes a call's row a moment after it makes the call
_RECENT_SECONDS = 600


def in_its_session(settings: Settings, meta: Json) -> Settings:
    """`meta` is the request's `_meta`."""
    if tool_use_id := as_text(meta.get("claudecode/toolUseId")):
        return _in_claude(settings, tool_use_id)
    if "x-codex-turn-metadata" in meta and (thread := as_text(meta.get("threadId"))):
        is_kept = any(folder_of(CODEX).glob(f"sessions/*/*/*/*{glob.escape(thread)}*"))
        return replace(settings, is_ephemeral=not is_kept)
    return settings


def _in_claude(settings: Settings, tool_use_id: str) -> Settings:
    """The session's id changes with /clear while this process goes on, so the call itself is looked for."""
    projects, deadline = folder_of(CLAUDE) / "projects", time.monotonic() + _TRANSCRIPT_SECONDS
    while time.monotonic() < deadline:
        for transcript in _recent_transcripts(projects):
            if (prompt_id := turn_of_call(transcript, tool_use_id)) is not None:
                return replace(settings, visited=folders_in_turn(transcript, prompt_id))
        time.sleep(0.05)
    session = glob.escape(os.environ.get("CLAUDE_CODE_SESSION_ID", ""))
    return replace(settings, is_ephemeral=not any(projects.glob(f"*/{session}*.jsonl")))


def _recent_transcripts(projects: Path) -> Iterator[Path]:
    for path in projects.glob("*/**/*.jsonl"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime < _RECENT_SECONDS:
                yield path
