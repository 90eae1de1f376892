"""The DKG tools, for a program of your own: TOOLS[name].call(Settings.load(path, role), arguments)."""

from __future__ import annotations

from dkg_runtime.errors import DkgError, GuardError, NodeUnavailableError, OutcomeUnknownError
from dkg_runtime.settings import Settings
from dkg_runtime.tools.table import TOOLS

__all__ = ["TOOLS", "DkgError", "GuardError", "NodeUnavailableError", "OutcomeUnknownError", "Settings"]
