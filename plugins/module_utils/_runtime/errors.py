"""How trouble is told: as a fault that is reported, or as an error that stops the run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Fault(NamedTuple):
    detail: str
    fix: str


class DkgError(Exception):
    """A refusal or a failure. The message names the cause and the remedy, and never holds a secret."""

    done: Sequence[str] = ()  # the steps that had been taken by then


class StalePlanError(Exception):
    """Somebody changed the machine after it was observed, so the rest of the plan has to be made again."""
