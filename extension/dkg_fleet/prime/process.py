"""The runtime's side of one Prime Agent session: a JSON request on each line of stdin, and its reply on stdout.

The arguments are the agent's dkg.json, the session's folder, and its transcript if one is kept.
The caller is prime/memory/process.ts.
"""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..cli.notices import notify_desktop
from ..settings import Settings
from ..shared.errors import DkgError
from ..shared.text import Json
from .session import LiveSession

_output = threading.Lock()


def _send(reply: Json) -> None:
    # The agent may have been killed, and the requests that it left must still be carried out.
    with _output, suppress(OSError):
        sys.stdout.write(json.dumps(reply) + "\n")
        sys.stdout.flush()


def _answer(session: LiveSession, request: dict[str, Any]) -> None:
    try:
        _send({"id": request["id"], "result": getattr(session, request["method"])(**request["arguments"])})
    except (DkgError, OSError) as error:
        _send({"id": request["id"], "error": str(error)})
    except Exception as error:  # whatever it is, the caller waits for a reply, and other requests for this process
        _send({"id": request["id"], "error": f"Memory failed unexpectedly: {error!r}"})


def _notify_desktop(load_settings: Callable[[], Settings]) -> None:
    with suppress(DkgError):
        if not (settings := load_settings()).is_disconnected:
            notify_desktop(settings)


def main() -> None:
    config, cwd, transcript = sys.argv[2:5]
    load_settings = partial(Settings.load, Path(config), "prime_adapter", cwd=Path(cwd), is_ephemeral=not transcript)
    session, desktop = LiveSession(load_settings, transcript), ThreadPoolExecutor(1)
    _send({"ready": True})
    for line in sys.stdin.buffer:
        if not line.endswith(b"\n"):
            break
        request = json.loads(line)
        if request["method"] == "command":  # it may wait for the node, and must not hold up a prompt
            threading.Thread(target=_answer, args=(session, request), daemon=True).start()
        elif request["method"] == "notify_desktop":
            desktop.submit(_notify_desktop, load_settings)
            _send({"id": request["id"]})
        else:
            _answer(session, request)
    desktop.shutdown()  # a session of one prompt can end before its notification is up
    os._exit(0)  # without a last flush, which fails once the agent is gone
