"""All that differs between operating systems is asked of `system`. Only this machine's side is imported."""

from __future__ import annotations

import sys

from .interface import System


def _of_this_machine() -> System:
    if sys.platform == "darwin":
        from .macos import MacOS

        return MacOS()
    from .linux import Linux

    return Linux()


system = _of_this_machine()
