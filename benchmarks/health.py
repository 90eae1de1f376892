"""prime_health with 50 sessions, of which 10 hang: does it answer within one timeout and a second?"""

from __future__ import annotations

import contextlib
import tempfile
import time
from pathlib import Path

from tests.doubles.bridge import StubBridge
from tests.doubles.node import DkgNode
from tests.support.homes import Home
from tests.support.prime import health, run, write_descriptor

SESSIONS, HANGING, TIMEOUT = 50, 10, 3


def main() -> None:
    with contextlib.ExitStack() as stack:
        home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.enter_context(DkgNode(home.dkg_home, home.agent_dir))
        run(home).succeeded()
        for number in range(SESSIONS):
            bridge = stack.enter_context(StubBridge(f"session-{number}"))
            bridge.hangs = number < HANGING
            write_descriptor(home, f"session-{number}", bridgeUrl=bridge.url)
        start = time.monotonic()
        healthy = sum(session["healthy"] for session in health(home, timeout=TIMEOUT)["sessions"])
        seconds = time.monotonic() - start
    print(f"{healthy} of {SESSIONS} healthy, in {seconds:.2f} s: {seconds / TIMEOUT:.2f} times the timeout")


if __name__ == "__main__":
    main()
