"""Erase: the node can only discard a whole asset, so what is to be kept is saved first and then written back."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ... import access_log
from ...capture.turns import TURNS
from ...capture.waiting_prompts import WaitingPrompts
from ...shared import disk, rdf
from ...shared.disk import folder_lock
from ...shared.errors import DkgError
from ...shared.paths import AccountPaths
from .. import canary
from ..erased import Erased, journals_folder, unfinished_erase
from ..turn_notes import HIDDEN, NOTES, mark
from . import chat, queues, writing
from .contents import Contents
from .journal import Journal
from .memories import Memory
from .report import Report
from .scope import EraseScope
from .selection import Selection
from .snapshot import Snapshot

OWN_FILES = "The agents' own transcripts, and earlier exports, are not touched."
QUIET_SECONDS = 2.0

_TRACES = "The node's logs and its store's old files may still hold erased words, until a deep erase."
_UNSEEN = (
    "{count} turn(s) that a removed fact hides stay, hidden, since nobody has named them. "
    "`{command} forget --hidden` shows them and asks; then the next erase takes them."
)
_FINISH = "finish an interrupted erase"
_MOST_ROUNDS = 15
_PATIENCE_SECONDS = 30


def erase(memory: Memory, scope: EraseScope | None, by: str, *, check_mode: bool) -> Report:
    """An interrupted erase is finished first, whatever the scope."""
    report = Report()
    if not check_mode:
        disk.remove_if_empty(journals_folder(memory.account))  # left by a kill just before the end
    if unfinished_erase(memory.account) and (journal := Journal(memory)).exists:
        report.steps.append(_FINISH)
        if not check_mode:
            with exclusive_lock(memory):
                journal.write_back(memory.assets if memory.has_node else ())
                report.include(_execute(memory, journal.scope(), by, is_resumed=True))
    if scope and scope.what == "forgotten" and not check_mode:
        memory.deliver()  # a removal may be waiting
    if scope and _may_cover_something(memory, scope):
        if check_mode:
            with _planned(memory, scope) as plan:
                report.include(plan.report)
        else:
            with exclusive_lock(memory):
                report.include(_execute(memory, scope, by))
    if report.steps and not check_mode:
        memory.deliver()
    if scope and scope.what == "all":
        teams = sorted({team for agent in memory.agents for team in agent.team_graphs})
        report.not_cleared += (f"The facts of the team {team} stay. `forget` withdraws your own." for team in teams)
    return report


@contextmanager
def exclusive_lock(memory: Memory) -> Iterator[None]:
    """In this order, since a sender that holds its queue may wait for the home."""
    with queues.locked(memory.queues), folder_lock(memory.account.home, _PATIENCE_SECONDS):
        yield


def indexes_of(account: AccountPaths) -> list[Path]:
    return sorted({path.parent for path in account.indexes.glob("*/index-*")})


def clear_indexes(account: AccountPaths) -> None:
    """Under the lock that their users share. The next session builds them again."""
    for folder in indexes_of(account):
        with folder_lock(folder, _PATIENCE_SECONDS):
            for path in folder.glob("index-*"):
                disk.remove(path)


class _Plan:
    def __init__(self, memory: Memory, scope: EraseScope, contents: Contents) -> None:
        self.contents, self.erased = contents, Erased.read(memory.account)
        concerned = [asset for asset in memory.assets if scope.what != "expired" or asset not in memory.fact_assets]
        closed = {
            one for one in concerned if memory.has_node and writing.state_of(memory.node, one) in writing.CLOSED_STATES
        }
        self.selection = chosen = Selection(scope, contents, list(queues.queued_in(memory)), self.erased, closed)
        self.report = report = Report()
        report.counts.update(turns=chosen.turns, facts=chosen.facts, queued=len(chosen.files))
        report.steps += [f"take {len(chosen.files)} write(s) out of the queues"] if chosen.files else []
        report.steps += (f"rewrite {asset.graph}/{asset.name}" for asset in chosen.assets)
        has_traces = canary.exists(memory.account, memory.node) or indexes_of(memory.account)
        if report.steps or (scope.what == "all" and has_traces and not closed):
            report.steps.append("clear the recall index")
            report.not_cleared += [_TRACES, OWN_FILES]
        if chosen.hidden:
            report.not_cleared.append(_UNSEEN.format(count=chosen.hidden, command=memory.account.typed_command))
        for asset in sorted(closed):
            report.cannot_clear(f"{asset.graph}/{asset.name} was sealed or shared, so the node keeps what is in it.")


@contextmanager
def _planned(memory: Memory, scope: EraseScope) -> Iterator[_Plan]:
    with Contents.read(memory) as contents:
        yield _Plan(memory, scope, contents)


def _may_cover_something(memory: Memory, scope: EraseScope) -> bool:
    """Retention is enforced on every run of a playbook, so finding nothing must be cheap."""
    if scope.what != "expired" or any(scope.covers(one.agent, one.queued_at) for one in queues.queued_in(memory)):
        return True
    cutoff = chat.date_term(max(scope.cutoffs.values()))
    sparql = f"SELECT ?s WHERE {{ ?s <{chat.DATE}> ?date FILTER(?date < {cutoff}) }} LIMIT 1"
    return memory.has_node and bool(memory.node.select(sparql, *TURNS))


def _execute(memory: Memory, scope: EraseScope | None, by: str, *, is_resumed: bool = False) -> Report:
    journal, report = Journal(memory), Report()
    if scope:
        with _planned(memory, scope) as plan:
            report = plan.report
            if not (report.steps or is_resumed):
                return report
            if not is_resumed:
                access_log.record(memory.account, by, "erase", f"{scope}: {report.amount}")
                journal.begin(scope)
            try:
                _carry_out(memory, scope, plan, journal)
            except DkgError as error:
                raise DkgError(f"{error} {unfinished_erase(memory.account)}") from None
    clear_indexes(memory.account)
    if memory.has_node:
        canary.note_any(memory.account, memory.node, memory.assets)
    for folder in memory.queues:
        queues.remove_erase_markers(folder)
    journal.end()
    return report


def _carry_out(memory: Memory, scope: EraseScope, plan: _Plan, journal: Journal) -> None:
    plan.erased.save(memory.account)
    if scope.what == "all" or not canary.loss(memory.account, memory.node):
        canary.dismiss(memory.account, memory.node)
    for path in plan.selection.files:
        disk.remove(path)
    for agent in memory.agents:
        WaitingPrompts(agent).erase(partial(scope.covers, agent.name))
    if plan.selection.to_mark and any(asset in memory.fact_assets for asset in plan.selection.assets):
        mark(memory.node, HIDDEN, plan.selection.to_mark)
        plan.contents.snapshots[NOTES].load()
    for asset in plan.selection.assets:
        _rewrite(memory, plan.contents.snapshots[asset], plan.selection, journal)


def _rewrite(memory: Memory, snapshot: Snapshot, selection: Selection, journal: Journal) -> None:
    node, asset = memory.node, snapshot.asset
    # A node may hold a text that is longer than it takes back. Better to learn that while it still has it.
    for (quad,) in selection.kept(asset):
        if len(quad[2]) * 6 > rdf.LITERAL_LIMIT and rdf.size_of(quad[2]) > rdf.LITERAL_LIMIT:
            writing.write(node, asset, [quad])
    writing.reopen(node, asset)
    journal.save(asset, selection.kept(asset))
    # The node's UI takes no lock. So what it has added is saved too, until it has been quiet for a while.
    for _round in range(_MOST_ROUNDS):
        if snapshot.is_current():
            writing.discard(node, asset)
            journal.write_back([asset])
            return
        journal.save(asset, selection.kept_of_late(list(snapshot.catch_up())))
        time.sleep(QUIET_SECONDS)
    journal.drop_saved()
    raise DkgError(f"Something keeps writing to {asset.name}, so that was left as it is.")
