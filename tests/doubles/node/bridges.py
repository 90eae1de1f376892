"""How the node finds and probes bridges. It shares no code with the product, so that each checks the other."""

import contextlib
import json
import os
import re
import time
from http.client import HTTPException

from .server import exchange
from .upstream_setup import state_dir

MEMORY_PREFIX = "prime-agent:dkg-ui:"
ID = re.compile(r"[A-Za-z0-9._:-]{1,200}")
LOOPBACK_URL = re.compile(r"https?://(localhost|\[::1\]|127(\.\d{1,3}){3})(:\d+)?(/.*)?")
PRUNE_AFTER_SECONDS = 30


def memory_session_id(session_id):
    return MEMORY_PREFIX + session_id.removeprefix(MEMORY_PREFIX)


def live_sessions(node):
    """The descriptors of live sessions in election order. Deletes those that have been dead for a while."""
    sessions = []
    for path in (state_dir(node) / "sessions").glob("*.json"):
        with contextlib.suppress(OSError, ValueError):
            descriptor = json.loads(path.read_bytes())
            if not _is_valid(descriptor):
                continue
            if not isinstance(descriptor.get("lastActiveAt"), str):
                descriptor.pop("lastActiveAt", None)
            if _is_alive(descriptor["pid"]):
                sessions.append(descriptor)
            elif time.time() - path.stat().st_mtime >= PRUNE_AFTER_SECONDS:
                path.unlink()
    sessions.sort(key=lambda session: session["sessionId"])
    return sorted(sessions, key=lambda s: (s.get("lastActiveAt", s["startedAt"]), s["startedAt"]), reverse=True)


def _is_valid(descriptor):
    match descriptor:
        case {"sessionId": str(session_id), "pid": int() | float(), "startedAt": str(), "bridgeUrl": str(url)}:
            return ID.fullmatch(session_id) and LOOPBACK_URL.fullmatch(url)
    return False


def _is_alive(pid):
    if type(pid) is not int or pid <= 0:
        return False
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError) as error:
        return isinstance(error, PermissionError)
    return True


def session_summary(node):
    sessions = live_sessions(node)
    head = sessions[0]["sessionId"] if sessions else None
    return {
        "sessionCount": len(sessions),
        "activeSessionId": head,
        "activeMemorySessionId": head and memory_session_id(head),
    }


def ask(node, session, method, path, body=None, timeout=3600):
    return exchange(session["bridgeUrl"], method, path, body, {"x-dkg-bridge-token": node.token}, timeout)


def probe(node, session, timeout):
    """The bridge's health answer, or None if it is not healthy or is another session's."""
    with contextlib.suppress(OSError, HTTPException, ValueError, AttributeError):
        with ask(node, session, "GET", "/health", timeout=timeout) as response:
            answer = json.load(response)
        same_session = answer.get("sessionId", session["sessionId"]) == session["sessionId"]
        if response.status // 100 == 2 and answer.get("ok") is True and same_session:
            return answer
    return None


def health(node, timeout):
    sessions = [
        {**session, "rawSessionId": session["sessionId"], "memorySessionId": memory_session_id(session["sessionId"])}
        for session in live_sessions(node)
    ]
    report = {"sessionCount": len(sessions), "sessions": sessions}
    for session in sessions:
        if answer := probe(node, session, timeout):
            details = answer.keys() & {"busy", "turnState", "clientConnected", "clientDisconnectedAt"}
            target = {"target": session["sessionId"], "targetMemorySessionId": session["memorySessionId"]}
            return {"ok": True, **report, **target, **{key: answer[key] for key in details}}
    error = "No Prime Agent bridge answered" if sessions else "No live Prime Agent session"
    return {"ok": False, **report, "error": error}
