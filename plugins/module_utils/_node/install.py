"""A pinned version of the `dkg` command, from npm."""

from __future__ import annotations

import re
from functools import partial

from .._engine.account import refuse_root_in
from .._engine.steps import Step
from .._runtime import disk
from .._runtime.errors import DkgError
from .commands import Commands

PACKAGE = "@origintrail-official/dkg"

_VERSION_SECONDS = 60
_INSTALL_SECONDS = 1800
_NODE_NEEDED = "Node.js 22.13 or a later 22, or 23.4 or later"


def missing_version(commands: Commands, version: str | None) -> str | None:
    """`version`, if it has yet to be installed. Refuses a machine where it cannot be."""
    if version is None:
        return None
    refuse_root_in(commands.prefix)
    if _installed_version(commands) == version:
        return None
    _require_suitable_node(commands)
    commands.require("npm", "Install npm")
    nearest = disk.nearest_existing(commands.prefix)
    if not disk.is_writable(nearest):
        raise DkgError(f"Cannot install the dkg command: {nearest} is read-only. Make it writable and run again.")
    return version


def step(commands: Commands, version: str) -> Step:
    return Step(f"install {PACKAGE}@{version} in {commands.prefix}", [partial(_install, commands, version)])


def _installed_version(commands: Commands) -> str | None:
    return commands.run("dkg", "--version", timeout=_VERSION_SECONDS).output.strip() if commands.find("dkg") else None


def _require_suitable_node(commands: Commands) -> None:
    """npm only warns about an old Node.js, and the node then fails for want of node:sqlite."""
    node = commands.require("node", f"Install {_NODE_NEEDED}")
    match = re.match(r"v(\d+)\.(\d+)\.\d+", commands.run("node", "--version", timeout=_VERSION_SECONDS).output)
    release = (int(match[1]), int(match[2])) if match else (0, 0)
    if release < (22, 13) or (23, 0) <= release < (23, 4):
        raise DkgError(
            f"The dkg command needs {_NODE_NEEDED}, but {node} is {match[0] if match else 'of an unknown version'}. "
            "Upgrade it, or name the folder of a newer one in bin_dirs."
        )


def _install(commands: Commands, version: str) -> None:
    options = ("--global", f"--prefix={commands.prefix}", "--no-audit", "--no-fund", "--loglevel=error")
    failure = commands.run("npm", "install", *options, f"{PACKAGE}@{version}", timeout=_INSTALL_SECONDS).failure
    if failure:
        raise DkgError(f"{failure} Check cli_version and this account's npm settings, and run again.")
    if _installed_version(commands) != version:
        raise DkgError(f"npm succeeded, but `dkg --version` does not say {version}. Run it on the host to see why.")
