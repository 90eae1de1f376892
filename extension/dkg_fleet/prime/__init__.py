"""What runs for a Prime Agent session: its memory process and its kernel skill."""
