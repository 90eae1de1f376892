"""Chat and memory for a Prime Agent that loads no extensions."""
