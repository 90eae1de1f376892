"""Getting at the parsers that Hermes reads its files with. A module does this before it imports what uses them."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec

from ansible.module_utils import basic
from ansible.module_utils.common.respawn import has_respawned, respawn_module

from .interpreter import find_python
from .layout import Layout

_PARSERS = ("yaml", "dotenv")
_PAYLOAD_VARIABLE = "DKG_FLEET_PAYLOAD"


def obtain(layout: Layout, hermes_python: str | None, payload: str | None = None) -> None:
    """If this interpreter lacks them, borrow Hermes' packages. Failing that, run again under Hermes' own, and exit."""
    python = None if _are_importable() or has_respawned() else find_python(layout, hermes_python)
    if python is None:
        return
    # Check mode and health write nothing, and that goes for bytecode in Hermes' environment too.
    sys.dont_write_bytecode = True
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    # Only packages for our own version of Python are sure to work, and they save the cost of a second start.
    sys.path.append(str(python.parent.parent / "lib" / "python{}.{}".format(*sys.version_info) / "site-packages"))
    if _are_importable():
        return
    if payload:
        # Ansible writes the arguments into a pipe before it starts their reader, and so hangs on more than a pipeful.
        os.environ[_PAYLOAD_VARIABLE] = payload
        basic._ANSIBLE_ARGS = basic._ANSIBLE_ARGS.replace(payload.encode(), b"")
    respawn_module(str(python))


def handed_over_payload() -> str | None:
    return os.environ.get(_PAYLOAD_VARIABLE)


def _are_importable() -> bool:
    return all(map(find_spec, _PARSERS))
