"""Times in the forms that the agents and the node write."""

from __future__ import annotations

import re
from datetime import datetime, timezone

Period = tuple[float, float]
"""In Unix seconds, with both of its ends."""


def now() -> datetime:
    return datetime.now(timezone.utc)


def at(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), timezone.utc)


def iso_stamp(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def unix_ms(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def padded(stamp: str, decimals: int = 3) -> str:
    """The node drops a time's trailing zeros. With them, its stamps sort as text, among ours too."""
    return re.sub(r"(?<=:\d\d:\d\d)(?:\.(\d+))?", lambda found: f".{found[1] or '':0<{decimals}.{decimals}}", stamp)


def unix_seconds(stamp: str) -> float | None:
    stamp = padded(stamp, 6)  # Python 3.9 reads only three or six decimals
    try:
        return datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError):
        return None
