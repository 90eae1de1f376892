"""Facts that are shared with a team."""
