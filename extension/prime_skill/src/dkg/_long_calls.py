"""Calls that outlast their cell. Prime Agent 0.10 gives a cell 60 s, and a publish that is sent twice pays twice."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

_KEPT_SECONDS = 600

_threads = ThreadPoolExecutor()
_unclaimed: dict[str, tuple[Future[dict[str, Any]], float]] = {}


async def once(name: str, call: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Until somebody has seen the outcome of a call of this name, another one waits for that outcome."""
    if name not in _unclaimed or time.monotonic() - _unclaimed[name][1] > _KEPT_SECONDS:
        _unclaimed[name] = _threads.submit(call), time.monotonic()
    outcome = asyncio.wrap_future(_unclaimed[name][0])
    await asyncio.wait([outcome])  # unlike a bare await, this cancels nothing with the cell
    _unclaimed.pop(name, None)
    return outcome.result()
