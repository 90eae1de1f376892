"""The names of the notes that one part of the runtime writes for an agent, and another reads."""

from __future__ import annotations

TOLD = "told"
SERVICE_PROGRESS = "service progress"
HOOKS_HAVE_RUN = "hooks have run"
RECALL_WAS_LATE = "recall was late"
