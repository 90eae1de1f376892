"""What happens to a home, or a profile, between two runs."""

import shutil

from tests.hermes.support import Profile
from tests.support.homes import Home


def renamed(home, name="renamed"):
    return Home(home.path.rename(home.path.with_name(name)))


def copied(home, name="copy"):
    """To an account that has, or will have, a node of its own."""
    ignore = shutil.ignore_patterns(".dkg")
    return Home(shutil.copytree(home.path, home.path.with_name(name), symlinks=True, ignore=ignore))


def cloned(home, name):
    """As `hermes profile create NAME --clone` does."""
    source, clone = Profile.of(home), Profile.of(home, name)
    clone.path.mkdir(parents=True)
    for path in (source.settings, source.env):
        if path.exists():
            shutil.copy(path, clone.path)
    return clone


def mentions_of(old, home):
    """The files that still name the old home. The first snapshot may: it never changes."""
    text = f"{old.path}/".encode()
    files = (path for path in home.path.rglob("*") if path.is_file() and path.name != "setup-state.json")
    return [path for path in files if ".bak." not in path.name and text in path.read_bytes()]
