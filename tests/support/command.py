"""The `dkg-fleet` that an adapter has installed."""

import subprocess


def dkg_fleet(home, *words, command=None, **environment):
    command = command or home.path / ".local/bin/dkg-fleet"
    options = {"env": home.environ(**environment), "cwd": home.path, "stdin": subprocess.DEVNULL}
    return subprocess.run([command, *words], capture_output=True, text=True, check=False, **options)
