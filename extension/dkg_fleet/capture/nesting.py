"""Sessions that an agent starts from its shell. Their prompts are that agent's orders, and not the developer's."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ..shell import calls_in
from .turns import Turn

_SET_IN_AN_AGENTS_SHELL = (
    "CLAUDE_CODE_EXECPATH",
    "CODEX_THREAD_ID",
    "PI_SESSION_ID",
    "HERMES_SESSION_ID",
    "GEMINI_CLI_IN_SHELL",
    "COPILOT_AGENT_SESSION_ID",
    "OPENCODE_SESSION_ID",
)
_PROGRAMS = ("claude", "codex", "gemini", "copilot", "opencode")  # whose transcripts say that a session was headless
_SECONDS_TO_START = 10  # of a program that was left to run in the background


def is_nested(turn: Turn, agent: str, environment: Mapping[str, str]) -> bool:
    """For a running session. A terminal that an agent has opened has the variables too, but no headless session."""
    return turn.is_headless and is_in_a_shell(turn.session_id, agent, environment)


def is_in_a_shell(session_id: str, agent: str, environment: Mapping[str, str]) -> bool:
    """Of another session's agent."""
    names = (name for name in _SET_IN_AN_AGENTS_SHELL if (agent, name) != ("hermes", "HERMES_SESSION_ID"))
    return any(environment.get(name) not in (None, "", session_id) for name in names)


class Launches:
    """The times in which a command may have started such a session. Of a past one, only the time can tell."""

    def __init__(self, spans: Iterable[Sequence[float]], *, are_wanted: bool = False) -> None:
        self.are_wanted = are_wanted  # by this import
        self.spans = {(span[0], span[1]) for span in spans}

    def note(self, turn: Turn) -> None:
        for step in (step for step in turn.steps if any(name in step.command for name in _PROGRAMS)):
            if any(call.program in _PROGRAMS for call in calls_in(step.command)):
                began, ended = step.span
                self.spans.add((began, ended + _SECONDS_TO_START * (step.exit is None or step.command.endswith("&"))))

    def cover(self, turn: Turn) -> bool:
        return turn.is_headless and any(began < (turn.asked_at or 0) <= ended for began, ended in self.spans)
