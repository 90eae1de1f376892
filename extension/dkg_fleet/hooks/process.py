"""The host waits for our answer, and for nothing else: a child of ours gives it, and then goes on by itself."""

from __future__ import annotations

import gc
import os
import select
import sys

from .successes import has_succeeded, may_hide_a_failure

_PATIENCE_SECONDS = 8  # less than the host's
_LONGEST_LIFE_SECONDS = 600
_LATE = b'{%s: "DKG memory: it took too long, so this turn goes without it."}'


def main() -> int:
    """0, whatever becomes of the child."""
    if sys.stdin.isatty():
        print("The coding agents run this, with an event on stdin. Setup adds it to their hooks.")
        return 0
    (agent, name, *_rest), event = (*sys.argv[2:], "", ""), sys.stdin.buffer.read()
    is_a_success = has_succeeded(agent, event)
    if is_a_success and not may_hide_a_failure(event):
        return 0
    known = {"hook_event_name": name, "has_terminal": _has_terminal(), "has_succeeded": is_a_success}
    reading, writing = os.pipe()
    if os.fork() == 0:
        try:
            _detach()
            gc.disable()  # the process is short, and importing makes no garbage
            from .events import handle  # in the child alone, which leaves the parent nothing to tidy up

            with open(writing, "wb") as answer:
                handle(agent, known, event, answer)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as given:
        is_in_time = select.select([given], [], [], _PATIENCE_SECONDS)[0]
        key = b'"type": "progress", "message"' if agent == "copilot" else b'"systemMessage"'
        sys.stdout.buffer.write(given.read() if is_in_time else _LATE % key)
    sys.stdout.flush()
    os._exit(0)  # the host waits for our end, and Python's own takes a fifth as long as its start


def _has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return False
    return True


def _detach() -> None:
    """A host reads our output until nobody has it open, and may end our process group."""
    import signal

    os.setsid()
    signal.alarm(_LONGEST_LIFE_SECONDS)
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nothing, descriptor)
