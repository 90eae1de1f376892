"""This machine's operating system. The other's code is not imported."""

from __future__ import annotations

import sys

from .system_interface import System


def _of_this_machine() -> System:
    if sys.platform == "darwin":
        from .macos import MacOS

        return MacOS()
    from .linux import Linux

    return Linux()


system = _of_this_machine()
