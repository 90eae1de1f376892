"""An erase as the command and the module ask for it: from the store at once, and then from each node that answers."""

from __future__ import annotations

import math
from functools import partial

from ... import access_log
from ...memory import Memory
from ...migration.erasures import kept_by_an_earlier_erase
from ...shared.errors import DkgError
from ...sync.backlog import aside_caveats, backlogs_of
from ...sync.passes import gathered, run_pass
from ...sync.probe import require_answer
from ...sync.waking import wake
from ..database import BusyError
from ..dispatch_records import DISPATCH
from ..erasing import covered_by, erase_from_store
from ..notes import UNENDED
from ..recollections import given_before
from ..replication import NodeState
from ..scope import EraseScope
from ..tables import Tables
from ..tombstones import Tombstones, note_removal
from .report import Report

_NOTES = (DISPATCH, UNENDED)  # that are of a turn

OWN_FILES = "The agents' own transcripts, and earlier exports, are not touched."

_TRACES = "The node's logs and its store's old files may still hold erased words, until a deep erase."
_UNSEEN = (
    "{count} turn(s) that a removed fact hides stay, hidden, since nobody has named them. "
    "`{command} forget --hidden` shows them and asks."
)
_ON_THE_NODE = "take the deleted text off the node"


def erase(memory: Memory, scope: EraseScope | None, by: str, *, check_mode: bool) -> Report:
    """Whatever the scope, the nodes also drop what was deleted before."""
    with gathered(memory, check_mode=check_mode) as whole:
        report = plan_erase(whole, scope)
        is_pending = bool(whole.store.read(partial(_deletions, whole))) or bool(
            kept_by_an_earlier_erase(memory.account)
        )
        if scope and scope.what == "forgotten":
            _name_hidden(whole, report)
    # A node that cannot be asked may hold what the store has never seen.
    is_erasing = bool(report.steps) or bool(
        scope and scope.what == "all" and not is_pending and _has_silent_node(memory)
    )
    report.steps += [_ON_THE_NODE] if memory.nodes and (is_erasing or is_pending) else []
    report.not_cleared += [*[_TRACES] * bool(memory.nodes), OWN_FILES] if report.steps else []
    if scope and scope.what == "all":
        teams = sorted({team for agent in memory.agents for team in agent.team_graphs})
        report.not_cleared += (f"The facts of the team {team} stay. `forget` withdraws your own." for team in teams)
    for line in aside_caveats(memory):
        report.cannot_clear(line)
    if not check_mode:
        if scope and (is_erasing or (is_pending and scope.cutoffs)):
            carry_out(memory, scope, by, report)
        if report.steps:
            _tell_nodes(memory, report)
    return report


def plan_erase(memory: Memory, scope: EraseScope | None) -> Report:
    report = Report()
    if scope and scope.cutoffs:
        report.counts.update(f"{entry.kind}s" for batch in covered_by(memory, scope) for entry in batch)
        has_texts = memory.store.read(partial(_has_texts, scope))
        report.steps += [f"erase {scope} from the store"] if report.counts or has_texts else []
    return report


def carry_out(memory: Memory, scope: EraseScope, by: str, report: Report) -> None:
    def begin(tables: Tables) -> None:
        Tombstones(tables).add_cutoffs(scope.cutoffs)
        if scope.what == "all":
            note_removal(tables)
        for node in memory.nodes:
            NodeState(tables, node).add_erase(scope)
        for prefix in _NOTES:
            tables.delete_notes(prefix, _notes_before(scope), hold_text=True)

    access_log.record(memory.account, by, "erase", f"{scope}: {report.amount}")
    memory.store.write(begin)
    erase_from_store(memory, scope, by, is_logged=True)
    memory.store.scrub()


def _has_texts(scope: EraseScope, tables: Tables) -> bool:
    return bool(given_before(tables, scope.cutoff_of)) or any(tables.notes(one, _notes_before(scope)) for one in _NOTES)


def _notes_before(scope: EraseScope) -> float:
    return math.inf if scope.what == "all" else min(scope.cutoffs.values())


def _tell_nodes(memory: Memory, report: Report) -> None:
    try:
        failures = run_pass(memory)
    except BusyError as error:
        failures = [error]
    report.counts["queued"] = memory.store.read(partial(_deletions, memory))
    if report.counts["queued"]:
        wake(memory.account)
        when = "It is told as soon as it answers." if memory.connected else "Erase again when it answers."
        report.cannot_clear(" ".join(["The node still has the deleted text.", *map(str, failures), when]))


def _deletions(memory: Memory, tables: Tables) -> int:
    return sum(backlog.deletions for backlog in backlogs_of(memory, tables))


def _has_silent_node(memory: Memory) -> bool:
    """One that was never set up has no folder."""
    try:
        for settings, *_others in memory.nodes.values():
            if not settings.access.guessed or settings.access.dkg_home.is_dir():
                require_answer(settings)
    except DkgError:
        return True
    return False


def _name_hidden(memory: Memory, report: Report) -> None:
    query = "SELECT count(*) FROM entries WHERE hidden != ''"
    if count := memory.store.read(lambda tables: tables.execute(query).fetchone()[0]):
        report.not_cleared.append(_UNSEEN.format(count=count, command=memory.account.typed_command))
