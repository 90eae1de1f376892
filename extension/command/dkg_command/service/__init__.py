"""`dkg-fleet serve`: chat and memory for a Prime Agent that loads no extensions, through its daemon's socket."""
