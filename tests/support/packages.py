"""Copies of the checkout, as a fresh clone would have them."""

import shutil
import subprocess

from tests.support.homes import ROOT, Home


def copy_checkout(destination):
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, destination / name, follow_symlinks=False)
    return destination


def commit_all(folder):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--message=Everything"]):
        subprocess.run(["git", *command], cwd=folder, env=Home(folder).environ(), check=True, capture_output=True)
