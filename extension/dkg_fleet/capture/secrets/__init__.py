"""One file for each kind of secret that is masked."""
