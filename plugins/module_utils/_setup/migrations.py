"""Reading what setup stored in earlier releases. Nothing here writes: the next plan stores the result."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from .._shared.text import Json, as_object, as_text

# What a key that is missing from dkg.json means to the code of releases up to 1.1.0.
FORMER_DEFAULTS: Json = {"recall_from": "all", "allow_sharing": True, "allow_messaging": True}
# Release 1.0.0 keeps no list of an account's agents, so it is found only in their usual folders.
UNLISTED_STATE_DIRS = (
    ("prime", ".prime/agent/.dkg-adapter-prime-agent"),
    ("hermes", ".hermes/.dkg-adapter-hermes"),
    ("hermes", ".hermes/profiles/*/.dkg-adapter-hermes"),
)
OWN_RELEASES = "releases"  # in the state folder of Prime Agent or Hermes, up to 1.1.0
DISPLACED_FILE = "displaced.json"  # in Prime Agent's, in 1.1.0
UNDO_KEYS_IN_STATE = ("edited", "laterUndo", "undo", "env", "configCreated", "configBackupPath", "providerWithheld")


def has_own_release(receipt_files: Iterable[str]) -> bool:
    """Whether an agent's code lies in its own state folder."""
    return any(f"/{OWN_RELEASES}/" in name for name in receipt_files)


def release_of_account(receipt: Json) -> str | None:
    """Release 1.1.0 has no file `current`. Every account receipt names its release by the files that it lists."""
    found = (re.search(r"/releases/(\w+)/", name) for name in as_object(receipt.get("files")))
    return next((match[1] for match in found if match), None)


def undo_records(state: Json, displaced: Json) -> Json:
    """The content of undo.json, from a setup-state.json of an earlier release or of upstream, and displaced.json."""
    records: Json = {}
    for migrate in _UNDO_MIGRATIONS:
        migrate(records, state, displaced)
    return records


def _from_prime_1_0_0(records: Json, state: Json, _displaced: Json) -> None:
    prior = as_object(state.get("priorSettings"))
    if not prior:
        return
    undo = as_object(state.get("laterUndo")) or as_object(prior.get("undo"))
    record: Json = {
        "fileExisted": undo.get("fileExisted") is not False,
        "backup": _name_of(prior.get("settingsBackupPath")),
    }
    if undo:  # upstream's snapshot has none
        spellings = {"/extensions": undo.get("emptyList") or None, "blank": undo.get("emptyDocument")}
        record["overwritten"] = {key: text for key, text in spellings.items() if isinstance(text, str)}
    records["settings.json"] = {**record, "displaced": []}


def _from_hermes_1_0_0(records: Json, state: Json, _displaced: Json) -> None:
    if any(key in state for key in ("undo", "configCreated", "configBackupPath", "providerWithheld")):
        records["config.yaml"] = {
            "fileExisted": state.get("configCreated") is not True,
            "backup": _name_of(state.get("configBackupPath")),
            "overwritten": as_object(state.get("undo")),
            "withheld": state.get("providerWithheld") is True,
        }
    if env := as_object(state.get("env")):
        records[".env"] = env


def _from_prime_1_1_0(records: Json, _state: Json, displaced: Json) -> None:
    if isinstance(items := displaced.get("extensions"), list):
        records.setdefault("settings.json", {"fileExisted": True, "backup": None})["displaced"] = items


def _from_claude_and_codex_1_1_0(records: Json, state: Json, _displaced: Json) -> None:
    records.update(as_object(state.get("edited")))


def _name_of(path: object) -> str | None:
    return os.path.basename(as_text(path)) or None


_UNDO_MIGRATIONS = (_from_prime_1_0_0, _from_hermes_1_0_0, _from_prime_1_1_0, _from_claude_and_codex_1_1_0)
