"""The DKG tools that Prime Agent and Hermes share: TOOLS[name].call(Settings.load(path, role), arguments)."""

from .errors import DkgError, GuardError, NodeUnavailableError, OutcomeUnknownError
from .settings import Settings
from .table import TOOLS

__all__ = ["TOOLS", "DkgError", "GuardError", "NodeUnavailableError", "OutcomeUnknownError", "Settings"]
