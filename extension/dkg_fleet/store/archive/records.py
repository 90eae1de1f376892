"""The form of an export: JSON Lines by schemas/memory-export.schema.json, which the machine has no library to check."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...shared import clock, disk, rdf
from ...shared.errors import DkgError
from ...shared.node_names import Asset
from ...shared.ownership import FORMAT_VERSION, refuse_newer_format
from ...shared.text import Json, as_object
from ..edits import TARGETS
from ..entries import FACT, TURN, UNDONE, WORK, Entry, Origin
from ..facts import fact_entry, target_of, triple_entry
from ..places import asset_in, facts_place
from ..turns import STATES, record_of_turn, turn_of_record

HEADER = {"type": "header", "format": "dkg.fleet memory", "formatVersion": FORMAT_VERSION, "hasEnd": True}
END = {"type": "end"}
FRAME = ("header", "end")

_LONGEST_LINE = 4 * disk.MIB
_TEXT = re.compile("[^\ud800-\udfff]*")
_NAME = re.compile('[^\0- <>"{}|^`\\\\\ud800-\udfff]+')  # it becomes a part of an IRI
_PLACE = {"graph": _NAME, "asset": _NAME, "subject": rdf.IRI}
_REQUIRED = {
    "header": {},
    "end": {},
    "fact": {**_PLACE, "target": re.compile("|".join(TARGETS)), "text": _TEXT},
    "removal": {**_PLACE, "text": _TEXT},
    "triple": {**_PLACE, "predicate": rdf.IRI, "object": _TEXT},
    "turn": {
        "session": _NAME,
        "id": _NAME,
        "date": re.compile(r"\d{4}-.*(Z|[+-]\d\d:\d\d)"),
        "prompt": _TEXT,
        "reply": _TEXT,
    },
}
_OPTIONAL = {
    "state": re.compile("|".join(STATES)),
    **dict.fromkeys(("failure", *Origin._fields, "folder", "forgotten", "hidden", "attachments", UNDONE), _TEXT),
}


def record_of(entry: Entry) -> Json:
    if entry.kind == TURN:
        return record_of_turn(entry)
    place = dict(zip(_PLACE, (*asset_in(entry.place), entry.subject)))
    if entry.kind == FACT:
        return {"type": "fact", **place, "target": target_of(entry), "text": entry.text}
    return {"type": "triple", **place, "predicate": entry.predicate, "object": entry.text}


def entry_of(record: Json) -> Entry:
    """Of a turn, a fact or a triple."""
    if record["type"] == "turn":
        return turn_of_record(record)
    place = facts_place(Asset(record["graph"], record["asset"]))
    if record["type"] == "fact":
        return fact_entry(place, record["subject"], record["target"], record["text"])
    return triple_entry(place, (record["subject"], record["predicate"], rdf.value(rdf.escaped(record["object"]))))


def is_export(path: Path) -> bool:
    with path.open("rb") as stream:
        first = disk.load_object(stream.readline(_LONGEST_LINE)) or {}
    return first.get("format") == HEADER["format"]


def read(path: Path) -> Iterator[Json]:
    """Several exports may have been joined into one file."""
    if not path.is_file():
        raise DkgError(f"{path} is not a file, so nothing was imported. Check the path.")
    if not is_export(path):
        raise DkgError(f"{path} does not start with the header of an export, in UTF-8, so nothing was imported.")
    awaits_end = False  # the exports of releases up to 1.1.0 have none
    for record in _checked_lines(path):
        if record["type"] == "header" and awaits_end:
            break
        if record["type"] in FRAME:
            awaits_end = bool(record.get("hasEnd"))
        else:
            yield record
    if awaits_end:
        raise DkgError(
            f"{path} is incomplete, so nothing was imported. Copy or export it again. "
            f"To import the part that is there, end it with the line {json.dumps(END)}."
        )


def _checked_lines(path: Path) -> Iterator[Json]:
    with path.open("rb") as stream:
        for number, line in enumerate(iter(partial(stream.readline, _LONGEST_LINE), b""), 1):
            if line.strip():
                record = disk.load_object(line)
                refuse_newer_format(path, record or {})
                if record is None or _flaw(record):
                    flaw = _flaw(record) if record else "is not a whole JSON object of up to 4 MiB, in UTF-8"
                    raise DkgError(f"Line {number} of {path} {flaw}. Mend or delete that line, and import again.")
                yield record


def _flaw(record: Json) -> str | None:
    """It never quotes a value, which may be a part of a conversation."""
    required = _REQUIRED.get(str(record.get("type")))
    if required is None:
        return f"has no type among {', '.join(_REQUIRED)}"
    forms = {**required, **{name: form for name, form in _OPTIONAL.items() if name in record}}
    for name, form in forms.items():
        if not _fits(record.get(name), form) or (name == "date" and clock.unix_seconds(record[name]) is None):
            return f"has no valid {name}"
    tools = record.get("tools", [])
    are_valid = isinstance(tools, list) and all(
        _fits(as_object(tool).get(key), _TEXT) for tool in tools for key in ("name", "arguments")
    )
    if not are_valid:
        return "has no valid tools"
    return None if _is_work(record.get(WORK, {})) else "has no valid work"


def _is_work(work: object) -> bool:
    def is_step(step: Json) -> bool:
        if step.keys() == {"changed"}:
            return _fits(step["changed"], _TEXT)
        is_whole = {"command", "exit"} <= step.keys() <= {"command", "exit", "error"}
        texts = (_fits(step[key], _TEXT) for key in step.keys() - {"exit"})
        return is_whole and all(texts) and isinstance(step["exit"], (int, type(None)))

    if not isinstance(work, dict) or not work.keys() <= {"branch", "steps", "leftOut"}:
        return False
    steps, has_counts = work.get("steps", []), isinstance(work.get("leftOut", 0), int)
    are_steps = isinstance(steps, list) and all(map(is_step, map(as_object, steps)))
    return are_steps and has_counts and _fits(work.get("branch", ""), _TEXT)


def _fits(value: object, form: re.Pattern[str]) -> bool:
    return isinstance(value, str) and bool(form.fullmatch(value))
