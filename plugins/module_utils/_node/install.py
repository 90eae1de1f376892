"""A pinned version of the `dkg` command, from npm, and its removal."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .._setup.account import refuse_root_in
from .._setup.engine import Plan, Step
from .._shared import disk
from .._shared.errors import DkgError
from .commands import PACKAGE, Commands

_FORMAT_VERSION = 1
_VERSION_SECONDS = 60
_INSTALL_SECONDS = 1800
_NODE_NEEDED = "Node.js 22.13 or a later 22, or 23.4 or later"


@dataclass(frozen=True)
class Package:
    commands: Commands
    command: str | None  # wherever it was found
    missing_version: str | None
    files: list[Path]  # in our prefix: the package's links, then its folder
    users: list[str] | None  # the DKG homes that need it; None unless we installed it

    @classmethod
    def observe(cls, commands: Commands, version: str | None) -> Package:
        """Refuses a machine where `version` is missing and cannot be installed."""
        if version is not None:
            refuse_root_in(commands.prefix)
        missing_version = version if version and cli_version(commands) != version else None
        if missing_version:
            _refuse_unsuitable(commands)
        folder, links = _folder(commands), commands.prefix / "bin"
        inside = f"{os.path.realpath(folder)}/"
        files = [links / name for name in disk.names_in(links) if os.path.realpath(links / name).startswith(inside)]
        files += filter(os.path.lexists, [folder])
        return cls(commands, commands.find("dkg"), missing_version, files, _read_users(commands))

    def require_command(self) -> Path:
        """Where `dkg` is once the steps of `present` are taken."""
        if self.missing_version:
            return self.commands.prefix / "bin" / "dkg"
        if self.command is None:
            raise DkgError(self.commands.not_found("dkg", "Set cli_version to have it installed"))
        return Path(self.command)

    def present(self, *, is_used: bool) -> Iterator[Step]:
        commands, dkg_home = self.commands, str(self.commands.dkg_home)
        record = partial(_write_users, commands, sorted({*(self.users or ()), dkg_home}))
        if self.missing_version:
            install = partial(_install, commands, self.missing_version)
            # The record comes first, lest a killed run leave a command that is nobody's. A failed install must not
            # make the developer's own ours, though.
            actions = [install, record] if self.files and self.users is None else [record, install]
            yield Step(f"install {PACKAGE}@{self.missing_version} in {commands.prefix}", actions)
        elif is_used and self.users is not None and dkg_home not in self.users:
            yield Step(f"record that {dkg_home} needs the dkg command", [record])

    def add_removal_to(self, plan: Plan) -> None:
        """Without npm, which may have gone by now."""
        commands, dkg_home = self.commands, str(self.commands.dkg_home)
        if self.users is None:
            if self.files:
                by_hand = f"npm uninstall --global --prefix={commands.prefix} {PACKAGE}"
                plan.notes.append(f"The dkg command stays: nothing shows that we installed it. `{by_hand}` removes it.")
        elif others := [user for user in self.users if user != dkg_home]:
            plan.notes.append(f"The dkg command stays, for the node in {' and '.join(others)}.")
            if others != self.users:
                record = partial(_write_users, commands, others)
                plan.steps.append(Step(f"record that {dkg_home} no longer needs the dkg command", [record]))
        else:
            folders = [*list(_folder(commands).parents)[:3], commands.prefix / "bin", commands.prefix]
            actions = [partial(disk.remove, path) for path in (*self.files, _record(commands))]
            actions += (partial(disk.remove_if_empty, folder) for folder in folders)
            plan.steps.append(Step(f"remove {PACKAGE} from {commands.prefix}", actions))


def cli_version(commands: Commands) -> str | None:
    done = commands.run("dkg", "--version", timeout=_VERSION_SECONDS)
    return None if done.failure else done.output.strip()


def nodejs_version(commands: Commands) -> str | None:
    match = re.match(r"v(\d+\.\d+\.\d+)", commands.run("node", "--version", timeout=_VERSION_SECONDS).output)
    return match[1] if match else None


def unmet_requirements(commands: Commands, nodejs: str | None) -> Iterator[str]:
    """npm only warns about an old Node.js, and the node then fails for want of node:sqlite."""
    node = commands.find("node")
    release = tuple(map(int, (nodejs or "0").split(".")))
    if node is None:
        yield commands.not_found("node", f"Install {_NODE_NEEDED} (https://nodejs.org/en/download)")
    elif release < (22, 13) or (23, 0) <= release < (23, 4):
        yield (
            f"The dkg command needs {_NODE_NEEDED}, but {node} is {f'v{nodejs}' if nodejs else 'of an unknown version'}"
            ". Upgrade it, or name the folder of a newer one in bin_dirs."
        )
    elif commands.find("npm") is None:
        yield commands.not_found("npm", "Install npm")


def _refuse_unsuitable(commands: Commands) -> None:
    for requirement in unmet_requirements(commands, nodejs_version(commands)):
        raise DkgError(requirement)
    nearest = disk.nearest_existing(commands.prefix)
    if not disk.is_writable(nearest):
        raise DkgError(f"Cannot install the dkg command: {nearest} is read-only. Make it writable and run again.")


def _install(commands: Commands, version: str) -> None:
    options = ("--global", f"--prefix={commands.prefix}", "--no-audit", "--no-fund", "--loglevel=error")
    failure = commands.run("npm", "install", *options, f"{PACKAGE}@{version}", timeout=_INSTALL_SECONDS).failure
    if failure:
        raise DkgError(f"{failure} Check cli_version and this account's npm settings, and run again.")
    if cli_version(commands) != version:
        raise DkgError(f"npm succeeded, but `dkg --version` does not say {version}. Run it on the host to see why.")


def _folder(commands: Commands) -> Path:
    return commands.prefix / "lib" / "node_modules" / PACKAGE


def _record(commands: Commands) -> Path:
    """Outside the package, which each update replaces."""
    return commands.prefix / "lib" / "dkg-fleet-command.json"


def _read_users(commands: Commands) -> list[str] | None:
    homes = disk.read_object(_record(commands)).get("dkgHomes")
    if not isinstance(homes, list):
        return None
    return [home for home in map(str, homes) if home == str(commands.dkg_home) or os.path.isdir(home)]


def _write_users(commands: Commands, users: list[str]) -> None:
    disk.make_folder(commands.prefix)
    disk.write_object(_record(commands), {"formatVersion": _FORMAT_VERSION, "dkgHomes": users})
