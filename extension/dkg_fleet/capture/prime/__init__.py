"""Prime Agent's transcripts."""
