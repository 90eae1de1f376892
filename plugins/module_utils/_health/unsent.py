"""The writes that an agent has queued for a node that was down, and those that were rejected."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from .._install.adapter_files import AdapterFiles
from .._runtime.errors import Fault
from .._runtime.memory import queue_files
from .checks import Check


def count(folder: Path) -> int:
    return len(queue_files.waiting(folder))


def removal_notes(folder: Path) -> Iterator[str]:
    if waiting := count(folder):
        yield (
            f"{waiting} unsent turn(s) are kept in {folder}. "
            "They reach the node once the adapter is back; delete that folder to discard them."
        )
    if rejected := len(queue_files.rejected(folder)):
        yield f"{rejected} rejected write(s) are kept in {folder}. Delete that folder to discard them."


def rejected_check(installed: AdapterFiles) -> Check:
    """The node's reason may quote the conversation, so it is for the developer alone."""
    folder, receipt = installed.layout.unsent, installed.receipt
    rejected = len(queue_files.rejected(folder))
    fault = Fault(
        f"{rejected} write(s) were rejected, and lie in {folder}.",
        "The developer sees why with `dkg-fleet status`. Delete those files, or take .rejected off a name to retry.",
    )
    means = None if receipt and receipt.is_from_1_0_0 else "degraded"  # 1.0.0 has no command that explains them
    return Check.of("rejected", [fault] if rejected else [], "No write was rejected.", means=means)


def check(folder: Path, fix: str) -> Check:
    waiting = count(folder)
    faults = [Fault(f"{waiting} turn(s) wait in {folder}.", fix)] if waiting else []
    return Check.of("queue", faults, "No turn waits for the node.", means=None)
