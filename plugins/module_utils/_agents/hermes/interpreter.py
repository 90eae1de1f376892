"""Finding the installed Hermes: its Python and its version. Only files are read, since starting it takes seconds."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..._shared import disk
from ..._shared.errors import DkgError
from ..._shared.text import as_object, as_text
from .layout import HermesLayout

Version = tuple[int, ...]

# Ansible does not see the PATH that the developer's shell files build.
_COMMAND_FOLDERS = (
    ".local/bin",
    "/usr/local/bin",
    "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    ".nix-profile/bin",
    ".local/state/nix/profile/bin",
    "/etc/profiles/per-user/{user}/bin",
    "/run/current-system/sw/bin",
)
_CHECKOUTS = (".hermes/hermes-agent", "/usr/local/lib/hermes-agent")
_ENVIRONMENTS = (
    ".local/share/uv/tools/hermes-agent",
    ".local/share/pipx/venvs/hermes-agent",
    ".local/pipx/venvs/hermes-agent",
    "Library/Application Support/pipx/venvs/hermes-agent",
)
_MOST_LAUNCHERS = 5
_NEW_PARSER = "hermes_yaml.py"
_PROGRAM = re.compile(r"python[\d.]*|hermes|\.hermes-wrapped_*")
_VERSION = r"(?!0\.0\.0)(\d{1,9}\.\d{1,9}\.\d{1,9})"  # a checkout may call itself 0.0.0


class Installation(NamedTuple):
    python: Path
    version: str | None
    manages_packages: bool
    refuses_repeated_keys: bool
    code: Path | None = None  # as in _Place

    def is_at_least(self, version: Version) -> bool:
        """One that does not say its version is as new as its layout."""
        return tuple(map(int, self.version.split("."))) >= version if self.version else self.manages_packages


class _Place(NamedTuple):
    python: Path
    code: Path | None = None  # the folder of its sources, where they are not among the packages
    manages_packages: bool = False  # as only the latest releases do


def find(layout: HermesLayout, hermes_python: str | None) -> Installation | None:
    places = (one for one in _candidates(layout) if one.manages_packages or _is_program(one.python))
    if not hermes_python:
        return next(map(_examine, places), None)
    python = layout.account.expand(hermes_python, "hermes_python")
    if not _is_program(python):
        raise DkgError(f"hermes_python is {python}, which is not a program. Name the interpreter of Hermes.")
    return _examine(next((one for one in places if one.python.parent == python.parent), _Place(python)))


def lacks(hermes: Installation, package: str, timeout: float) -> bool | None:
    """None if the interpreter does not say."""
    if _packages(hermes.python, f"{package}/__init__.py"):
        return False
    if hermes.manages_packages:  # it then looks nowhere else
        return True
    command = [str(hermes.python), "-c", f"import importlib.util as u; print(u.find_spec({package!r}) is None)"]
    with suppress(OSError, subprocess.SubprocessError):
        # AnsibleModule.run_command has no time limit.
        answer = subprocess.run(  # pylint: disable=ansible-bad-function
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, check=True
        )
        return answer.stdout.strip() == b"True"
    return None


def _examine(place: _Place) -> Installation:
    python, code, manages_packages = place
    stated = []
    if code:  # an update of a checkout leaves the package's own record as it was
        stated.append(as_text(disk.read_object(code / "install-stamp.json").get("baseVersion")))
        for name in ("hermes_cli/__init__.py", "pyproject.toml"):
            stated += re.findall(r'(?m)^_*version_* *= *"(.*)"', disk.read_text(code / name))[:1]
    stated += (path.stem.partition("-")[2] for path in _packages(python, "hermes_agent-*.dist-info"))
    version = next((match[0] for text in stated if (match := re.match(_VERSION, text))), None)
    has_new_parser = bool((code and os.path.exists(code / _NEW_PARSER)) or _packages(python, _NEW_PARSER))
    found = Installation(python, version, manages_packages, has_new_parser or manages_packages, code)
    return found._replace(refuses_repeated_keys=True) if found.is_at_least((0, 22)) else found


def _candidates(layout: HermesLayout) -> Iterator[_Place]:
    home = layout.account.home
    folders = (str(home / folder.format(user=layout.account.name)) for folder in _COMMAND_FOLDERS)
    if command := shutil.which("hermes", path=os.pathsep.join([*os.get_exec_path(), *folders])):
        yield from _behind(Path(command), layout)
    for checkout in (layout.root / "hermes-agent", *(home / folder for folder in _CHECKOUTS)):
        yield from _in_checkout(checkout, layout)
    yield from (_Place(home / folder / "bin" / "python") for folder in _ENVIRONMENTS)


def _behind(command: Path, layout: HermesLayout) -> Iterator[_Place]:
    """Installers, Homebrew and Nix each put a launcher or two before the script that names the Python."""
    script = Path(os.path.realpath(command))
    shared = script.parent.parent / "share" / "hermes-agent"  # where Nix has the version
    for _launcher in range(_MOST_LAUNCHERS):
        if script.parent.match(".hermes/bin"):  # its Python is a bare one
            yield from _in_checkout(script.parents[2], layout)
            return
        if not (program := _program_run_by(script, layout.account.home)):
            return
        if program.name.startswith("python"):
            code = next((one for one in (shared, program.parent.parent.parent) if _holds_sources(one)), None)
            yield _Place(program, code)
            return
        script = Path(os.path.realpath(program))


def _program_run_by(script: Path, home: Path) -> Path | None:
    for line in disk.read_text(script).splitlines():
        if line.startswith("#!") or re.search(r"\bexec\b", line):
            with suppress(ValueError):
                for word in shlex.split(line.removeprefix("#!"), comments=True):
                    path = Path(re.sub(r"^(~|\$HOME|\$\{HOME\})(?=/)", lambda _: str(home), word))
                    if path.is_absolute() and _PROGRAM.fullmatch(path.name) and "\0" not in word:
                        return path
    return None


def _in_checkout(checkout: Path, layout: HermesLayout) -> Iterator[_Place]:
    """Each update makes a new environment, and records it. A venv in the checkout is then a leftover."""
    key = hashlib.sha256(os.fsencode(os.path.realpath(checkout))).hexdigest()[:16]
    for installs in (layout.root / "installs", checkout.parent / "installs") if os.path.isdir(checkout) else ():
        for name in sorted(disk.names_in(installs), key=lambda name: name != key):
            venv = as_object(as_object(disk.read_object(installs / name / "facts.json").get("packages")).get("venv"))
            if os.path.isdir(environment := as_text(venv.get("environment"))):
                yield _Place(Path(environment, "bin", "python"), checkout, manages_packages=True)
    yield from (_Place(checkout / name / "bin" / "python", checkout) for name in ("venv", ".venv"))


def _holds_sources(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in ("install-stamp.json", "hermes_cli"))


def _packages(python: Path, pattern: str) -> list[Path]:
    with suppress(OSError):
        return sorted(python.parent.parent.glob(f"lib/python*/site-packages/{pattern}"))
    return []


def _is_program(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
