"""report.html: one file, whose script draws the rows from data that is packed to fit thousands of hosts."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Sequence
from typing import Any

import jinja2

from ...module_utils._agents.table import AGENTS
from ...module_utils._setup.flags import outdated_reason
from .._payload import COLLECTION_ROOT
from .document import Report
from .failures import is_refused_login
from .rollout import VERDICTS
from .rows import Row, agent_of, user_of
from .triage import Cause, causes_in, host_conditions, problems_of
from .use import FEWEST_ACCOUNTS

_PLAYBOOKS = [
    "report",
    "rollout",
    "agents",
    *(name for name, one in AGENTS.items() if one.has_own_role),
    "node",
    "team",
]


def text(report: Report, inventories: Sequence[str] = ()) -> str:
    rows, causes = report["rows"], causes_in(report["rows"])
    conditions = host_conditions(rows)
    shown = [{**_shown(row), "hostCondition": conditions[row["host"]]} for row in rows]
    rollout = report.get("rollout")
    values: dict[str, int] = {}
    data = {
        "generatedAt": report["generated_at"],
        "release": report["release"],
        "rollout": rollout and {"halted": rollout["halted"], "at": report["rollout_at"], "labels": VERDICTS},
        "use": {"weeks": report["use"], "fewest": FEWEST_ACCOUNTS},
        "playbooks": _PLAYBOOKS,
        "inventory": shlex.join(word for source in inventories for word in ("-i", source)),
        "causes": list(map(_cause, causes)),
        # Most values are those of many rows, so each is there once, and a row holds their numbers.
        "fields": list(shown[0]) if shown else [],
        "rows": [[values.setdefault(_json(value), len(values)) for value in row.values()] for row in shown],
    }
    loader = jinja2.FileSystemLoader(COLLECTION_ROOT / "playbooks" / "templates")
    template = jinja2.Environment(loader=loader, autoescape=True, keep_trailing_newline=True)
    return template.get_template("report.html.j2").render(data=_json(data), values=f"[{','.join(values)}]")


def _json(value: object) -> str:
    """With no `<`, so that nothing in it ends the script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", r"\u003c")


def _cause(cause: Cause) -> dict[str, Any]:
    detail, fix = cause.example
    named = (name for name in re.findall(r"dkg\.fleet\.(\w+)", fix) if name in _PLAYBOOKS)
    # Where no playbook mends it, the report tells whether the fix has worked.
    playbook = next(named, "rollout" if cause.name == "setup" or "the playbook" in fix else "report")
    return {
        **{key: getattr(cause, key) for key in ("id", "kind", "name", "rows")},
        "detail": detail,
        "fix": fix,
        "varies": len(cause.wordings) > 1,
        "playbook": "report" if cause.kind == "old" else playbook,
    }


def _release(row: Row) -> str | None:
    version = row["versions"]["collection"]
    is_another_build = row["flag_reasons"].get("outdated", "").startswith(outdated_reason(version, version))
    return f"{version}+other-build" if is_another_build else version


def _shown(row: Row) -> dict[str, Any]:
    return {
        "host": row["host"],
        "user": user_of(row),
        "agent": agent_of(row),
        **{key: row.get(key) for key in ("status", "condition", "flags", "versions", "source", "gate", "rollout")},
        "release": _release(row),
        "isRefused": any(map(is_refused_login, row["checks"])),
        "inThisRun": row["in_this_run"],
        "seenAt": row["seen_at"],
        "lastKnown": row.get("last_known"),
        "unlisted": [install["user"] for install in row.get("unlisted", ())],
        "problems": problems_of(row),
        "passed": [check["name"] for check in row["checks"] if check["ok"]],
        "skipped": [[check["name"], check["reason"]] for check in row["skipped_checks"]],
        "policy": {key: value for key, value in row["policy"].items() if not _is_place(key)},
        "places": {key: value for key, value in row["policy"].items() if _is_place(key)},
        "sessions": [_session(session, row["elected"]) for session in row["sessions"]],
    }


def _is_place(key: str) -> bool:
    """These differ by account. Kept apart, they leave the rest of a policy the same for a whole group."""
    return key.endswith(("_home", "_roots", "_paths", "_url"))


def _session(session: dict[str, Any], elected: str | None) -> list[Any]:
    name = session["session_id"] + " (elected)" * (session["session_id"] == elected)
    state = session["detail"] + " It is busy." * bool(session["busy"])
    return [name, session["pid"], session.get("last_active_at") or session.get("started_at"), state]
