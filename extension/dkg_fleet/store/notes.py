"""The names of the notes that one part of the runtime writes for an agent, and another reads."""

from __future__ import annotations

TOLD = "told"
SERVICE_PROGRESS = "service progress"
HOOKS_HAVE_RUN = "hooks have run"
UNREADABLE = "unreadable transcript"
RECALL_WAS_LATE = "recall was late"

# The starts of the names of those that say how far a transcript has been read.
HISTORY, WATCH = "history ", "watch "
# And where one is, while it has a prompt whose turn is not yet stored.
UNENDED = "unended "

# Each is followed by a team's name.
TEAM_UNSENT, TEAM_STANDING = "team unsent ", "team standing "
