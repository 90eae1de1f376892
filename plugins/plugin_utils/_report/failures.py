"""A task that failed or found no host, as a check with a fix."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

_PREAMBLE = re.compile(
    r"^(Task failed: |Module failed: |Failed to connect to the host via ssh: |Data could not be sent .*? over ssh: )+"
)
_STDERR_LIMIT = 400
_REFUSALS = {
    r"Permission denied \(|Too many authentication failures|Invalid/incorrect (username/)?password": (
        "Give the controller's ssh key to the login account, or correct ansible_user."
    ),
    r"Host key verification failed": "Verify the host's ssh key, and put it in the controller's known_hosts.",
}
_FIXES = {
    r"xcode-select|xcrun: error": (
        "This Mac's python3 is only Apple's stub. Run `xcode-select --install` there, "
        "or set ansible_python_interpreter to a real Python."
    ),
    **_REFUSALS,
}
_OFFLINE_FIX = "Run again when the host is online. If it is, check its address, the login and become."


def failed_check(name: str, result: Mapping[str, Any]) -> dict[str, Any]:
    detail = task_failure(result)
    usual = _OFFLINE_FIX if name == "connection" else "Remove the cause and run again."
    fix = next((fix for sign, fix in _FIXES.items() if re.search(sign, detail)), usual)
    return {"name": name, "ok": False, "detail": detail, "fix": fix}


def is_refused_login(check: Mapping[str, Any]) -> bool:
    """The host is online, then, and waiting will not help."""
    return check["name"] == "connection" and any(re.search(sign, check["detail"]) for sign in _REFUSALS)


def task_failure(result: Mapping[str, Any]) -> str:
    """A loop's messages are in its failed items."""
    causes = [item for item in result.get("results", ()) if item.get("failed")] or [result]
    return " ".join(dict.fromkeys(map(_message, causes)))


def _message(result: Mapping[str, Any]) -> str:
    if timeout := result.get("timedout"):
        return f"The host did not answer within {timeout['period']} seconds."
    message = _PREAMBLE.sub("", str(result.get("msg", "The task failed."))).strip()
    # When no module could start, Ansible's message says only that it found no JSON. Over a terminal, all is stdout.
    printed = str(result.get("module_stdout") or result.get("module_stderr") or "").strip()
    return f"The host printed: {printed[-_STDERR_LIMIT:]} ({message})" if printed else message
