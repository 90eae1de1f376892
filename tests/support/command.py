"""The `dkg-fleet` that an adapter has installed."""

import json
import subprocess


def dkg_fleet(home, *words, command=None, piped="", cwd=None, **environment):
    command = command or home.path / ".local/bin/dkg-fleet"
    options = {"env": home.environ(**environment), "cwd": cwd or home.path, "input": piped}
    return subprocess.run([command, *words], capture_output=True, text=True, check=False, **options)


def remembered(home, *options):
    """The facts and the prompts that `list` shows, newest first."""
    items = json.loads(dkg_fleet(home, "list", "--json", *options).stdout)["items"]
    return [item.get("text") or item["prompt"] for item in items]
