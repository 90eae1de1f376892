"""Bringing the organisation's knowledge in the store in line with the controller's."""

from __future__ import annotations

from .._shared.knowledge import digest_of
from .._shared.paths import AccountPaths
from .._shared.store_files import StoreFiles
from .._shared.text import Json
from .engine import Diff, Plan, Step
from .module import unpack
from .probes import IMPORT_LOCK
from .release import Release

NONE = {"digest": "", "packed": ""}


def is_behind(account: AccountPaths, digest: str) -> bool:
    ids = StoreFiles(account.store).knowledge_ids()
    return ids is None or digest_of(ids) != digest


def converge(account: AccountPaths, release: Release, parcel: Json, *, check_mode: bool) -> Plan:
    """The runtime is started only if something differs."""
    if not is_behind(account, parcel["digest"]):
        return Plan()
    with IMPORT_LOCK:  # each import adds to the time of every run
        from .runtime import Runtime

    arguments = {"conventions": unpack(parcel["packed"]) or [], "check_mode": check_mode}
    return Plan([_step(*change) for change in Runtime(account.home, release).call("put_knowledge", arguments)])


def _step(file: str, before: str, after: str) -> Step:
    return Step(
        f"{'update' if before and after else 'add' if after else 'remove'} {file}", [], Diff(file, before, after)
    )
