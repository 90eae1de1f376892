"""The readers of the agents whose transcripts are files that only grow."""

from __future__ import annotations

from .claude import ClaudeReader
from .codex import CodexReader
from .copilot import CopilotReader
from .gemini import GeminiReader
from .reader import Reader

READERS: dict[str, type[Reader]] = {
    "claude": ClaudeReader,
    "codex": CodexReader,
    "gemini": GeminiReader,
    "copilot": CopilotReader,
}
