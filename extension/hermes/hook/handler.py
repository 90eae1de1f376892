"""Starts the Mode B server with the gateway."""

from __future__ import annotations

import runpy
from pathlib import Path


def handle(_event: str, _context: object) -> None:
    loader = runpy.run_path(str(Path(__file__).parents[2] / "plugins" / "dkg" / "loader.py"))
    loader["load"]("hermes.mode_b.server").start()
