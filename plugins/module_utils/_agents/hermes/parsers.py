"""Getting at the parsers that Hermes reads its files with."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from ansible.module_utils import basic
from ansible.module_utils.common.respawn import has_respawned, respawn_module

from .interpreter import find_python
from .layout import Layout

_PARSERS = ("yaml", "dotenv.parser")
_PAYLOAD_VARIABLE = "DKG_FLEET_PAYLOAD"


def obtain(layout: Layout, hermes_python: str | None, payload: str | None = None) -> None:
    """If this interpreter lacks them, borrow Hermes' packages. Failing that, run again under Hermes' own, and exit."""
    python = None if are_importable() or has_respawned() else find_python(layout, hermes_python)
    if python is None:
        return
    # Check mode and health write nothing, and that goes for bytecode in Hermes' environment too.
    sys.dont_write_bytecode = True
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    # Only packages for our own version of Python are sure to work, and they save the cost of a second start.
    # Mitogen cannot start a module again, so there any version has to do.
    is_under_mitogen = "ansible_mitogen" in sys.modules
    version = "3*" if is_under_mitogen else "{}.{}".format(*sys.version_info)
    if _borrow(python.parent.parent.glob(f"lib/python{version}/site-packages")) or is_under_mitogen:
        return
    if payload:
        # Ansible writes the arguments into a pipe before it starts their reader, and so hangs on more than a pipeful.
        os.environ[_PAYLOAD_VARIABLE] = payload
        basic._ANSIBLE_ARGS = basic._ANSIBLE_ARGS.replace(payload.encode(), b"")
    respawn_module(str(python))


def handed_over_payload() -> str | None:
    return os.environ.get(_PAYLOAD_VARIABLE)


def are_importable() -> bool:
    try:
        return all(map(import_module, _PARSERS))
    except ImportError:
        return False


def _borrow(folders: Iterable[Path]) -> bool:
    """Take the parsers alone: under Mitogen, other people's modules run in this process after ours."""
    own = len(sys.path)
    sys.path.extend(map(str, folders))
    try:
        return are_importable()
    finally:
        del sys.path[own:]
