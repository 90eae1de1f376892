"""Hermes as each of its installers leaves it, built by hand. Its Python has no package, nor Hermes' code."""

import hashlib

from tests.support.homes import write
from tests.support.playbooks import TARGET_PYTHON

_PYTHON = f'#!/bin/sh\nexec "{TARGET_PYTHON}" "$@"\n'


def environment(folder, version, *, with_aiohttp=True):
    packages = folder / "lib" / "python3.14" / "site-packages"
    write(packages / f"hermes_agent-{version}.dist-info" / "METADATA", "")
    if with_aiohttp:
        write(packages / "aiohttp" / "__init__.py", "")
    python = write(folder / "bin" / "python", _PYTHON, 0o755)
    write(folder / "bin" / "hermes", f"#!/bin/sh\n'''exec' \"{python}\" \"$0\" \"$@\"\n' '''\n", 0o755)
    return python


def current(home, version="0.21.5", **options):
    """With its own package manager: a bare Python, and the packages in an environment that a record names."""
    root, checkout = home / ".hermes", home / ".hermes" / "hermes-agent"
    bare = write(root / "tools" / "python" / "bin" / "python3.14", _PYTHON, 0o755)
    launcher = write(checkout / ".hermes" / "bin" / "hermes", f'#!/bin/sh\nexec {bare} -I -c boot "$@"\n', 0o755)
    write(home / ".local" / "bin" / "hermes", f'#!/bin/sh\nexec {launcher} "$@"\n', 0o755)
    write(checkout / "pyproject.toml", '[project]\nname = "hermes-agent"\nversion = "0.0.0"\n')
    write(checkout / "install-stamp.json", {"baseVersion": version})
    environment(checkout / "venv", "0.19.0")  # left from before
    for key in ("0-of-another-checkout", hashlib.sha256(bytes(checkout.resolve())).hexdigest()[:16]):
        python = environment(root / "installs" / key / "environments" / "1" / "venv", "0.0.0", **options)
        write(root / "installs" / key / "facts.json", {"packages": {"venv": {"environment": str(python.parents[1])}}})
    return python


def checkout(home, version):
    write(home / ".hermes" / "hermes-agent" / "hermes_cli" / "__init__.py", f'__version__ = "{version}"\n')
    return environment(home / ".hermes" / "hermes-agent" / "venv", "0.18.2")


def homebrew(home, version):
    cellar = home / "brew" / "Cellar" / "hermes-agent" / "2026.7.20"
    python = environment(cellar / "libexec", version)
    line = f'HERMES_MANAGED="homebrew" HERMES_SKILLS="{cellar}/share" exec "{python.parent}/hermes"  "$@"'
    _link(home / ".local" / "bin" / "hermes", write(cellar / "bin" / "hermes", f"#!/bin/bash\n{line}\n", 0o755))
    return python


def nix(home, version):
    python, package = environment(home / "store" / "a-env", "0.0.0"), home / "store" / "b-hermes-agent"
    write(package / "share" / "hermes-agent" / "install-stamp.json", {"baseVersion": version})
    wrapper = f'#! /bin/bash -e\nexport HERMES_BIN=\'{package}/bin/hermes\'\nexec "{python.parent}/hermes"  "$@"\n'
    _link(home / ".nix-profile" / "bin" / "hermes", write(package / "bin" / "hermes", wrapper, 0o755))
    return python


def uv(home, version):
    python = environment(home / "my tools" / "hermes-agent", version)
    _link(home / ".local" / "bin" / "hermes", python.with_name("hermes"))
    return python


def pipx(home, version):
    return environment(home / "Library" / "Application Support" / "pipx" / "venvs" / "hermes-agent", version)


def _link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
