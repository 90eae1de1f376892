"""Import: add what an export has and the store lacks, masked, and by the rules that hold for a new turn."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from ... import access_log
from ...batching import batches
from ...capture.consent import is_excluded
from ...capture.known_secrets import known_secrets
from ...choices import Choices
from ...memory import Memory
from ...settings import Settings
from ...shared.connections import agent_name
from ...sync.passes import gathered
from ..edits import id_by_text, loosely
from ..entries import FACT, TRIPLE, TURN, WORK, Entry, short_id, stamp
from ..intake import masked_entry
from ..overlap import Overlap
from ..places import TURNS_PLACE, asset_in, facts_place
from ..removals import bury, marked
from ..replication import keep, note_route
from ..tables import Tables
from ..tombstones import ERASED, FORGOTTEN, Tombstones
from . import records
from .report import Report

_ENTRIES_IN_A_TRANSACTION = 500
_WARNINGS = {
    "forbidden": (
        "{} turn(s) or fact(s) were left out. They are past retention_days, from an excluded folder, or forbidden by "
        "store_turns."
    ),
    FORGOTTEN: "{} turn(s) or fact(s) were left out, since they were forgotten.",
    ERASED: "{} turn(s) or fact(s) were left out, since they were erased here. The option `erased` brings them back.",
    "conflicting": (
        "{} fact(s) were left out, since memory has their ids with another text. "
        "To change a fact, forget it and add the new text."
    ),
}


def import_from(memory: Memory, path: Path, by: str, *, erased: bool, check_mode: bool, source: str = "") -> Report:
    """The whole file is checked before anything is written. A run that was interrupted is finished by the next."""
    export = _Export(path)
    with gathered(memory, check_mode=check_mode) as whole:
        plan = whole.store.read(lambda tables: _Plan(whole, export, tables, erased))
    report = plan.report
    if report.steps and not check_mode:
        access_log.record(memory.account, by, "import", f"{report.amount} from {source or path}")
        memory.store.write(plan.remove)
        for batch in batches(plan.entries(), _ENTRIES_IN_A_TRANSACTION):
            memory.store.write(partial(plan.add, batch))
        memory.store.scrub()
    return report


class _Export:
    def __init__(self, path: Path) -> None:
        self.path, self.removals = path, list[tuple[str, str]]()
        self.folders = defaultdict[str, set[str]](set)  # by project
        for record in records.read(path):
            if record["type"] == "turn":
                self.folders[record.get("project", "")].add(record.get("folder", ""))
            elif record["type"] == "removal":
                self.removals.append((short_id(record["subject"]), record["text"]))

    def entries(self) -> Iterator[tuple[Entry, bool]]:
        """Each with whether the export itself has it as forgotten, as those of release 1.1.0 may."""
        removed = {name for fact_id, text in self.removals for name in (fact_id, id_by_text(text))}
        for record in records.read(self.path):
            if record["type"] != "removal":
                entry = records.entry_of(record)
                yield entry, "forgotten" in record or entry.id in removed


class _Plan:
    def __init__(self, memory: Memory, export: _Export, tables: Tables, brings_back_erased: bool) -> None:
        self._memory, self._export, self._brings_back_erased = memory, export, brings_back_erased
        self._everyone = memory.agents or [memory.standby or Settings.of_no_agent(memory.account.home)]
        self._secrets, self._choices = known_secrets(self._everyone[0]), Choices.read(memory.account)
        self._verdict, self._admits_facts_of = cache(self._judge), cache(self._judge_project)
        self._wanted: set[int] = set()  # keys
        self._forgotten: list[Entry] = []
        self.report = report = Report()
        places = set()
        for entry, is_forgotten in export.entries():
            outcome = self._weigh(tables, entry, is_forgotten)
            report.counts[outcome] += entry.kind != TRIPLE
            places.add(entry.place)
        report.counts["left_out"] = sum(report.counts[cause] for cause in _WARNINGS)
        unread = places - {TURNS_PLACE, *(facts_place(agent.memory_asset) for agent in self._everyone)}
        report.warnings += (f"No agent here reads the facts in {'/'.join(asset_in(one))}." for one in sorted(unread))
        report.warnings += (
            text.format(report.counts[cause]) for cause, text in _WARNINGS.items() if report.counts[cause]
        )
        report.steps += ["add to the store"] if self._wanted or self._forgotten else []

    def remove(self, tables: Tables) -> None:
        for entry in self._forgotten:
            bury(tables, entry)

    def entries(self) -> Iterator[Entry]:
        """The removals of an earlier release's export hide the turns of that export, and no others."""
        overlap, names = Overlap.of(text for _id, text in self._export.removals), [one.name for one in self._everyone]
        for entry, _is_forgotten in self._export.entries():
            if (key := self._safe(entry).key if entry.kind != TURN else entry.key) in self._wanted:
                self._wanted.remove(key)
                name, is_hidden = agent_name(*entry.origin[1:]), entry.kind == TURN and overlap.hides(entry)
                owner = name if name in names and not self._memory.only_node else self._memory.default_owner
                if not all(one.store_work for one in self._everyone if one.name == owner):
                    entry = entry._replace(details={key: one for key, one in entry.details.items() if key != WORK})
                yield self._safe(entry)._replace(owner=owner, hidden=entry.hidden or stamp(time.time()) * is_hidden)

    def add(self, entries: list[Entry], tables: Tables) -> None:
        for agent in self._memory.agents:
            note_route(tables, agent)
        for entry in entries:
            if self._brings_back_erased and Tombstones(tables).fate_of(entry) == ERASED:
                Tombstones(tables).remove(entry)
            if not (Tombstones(tables).fate_of(entry) or tables.get(entry.place, entry.id)):
                keep(tables, marked(tables, entry) if entry.kind == TURN else entry)

    def _weigh(self, tables: Tables, entry: Entry, is_forgotten: bool) -> str:
        entry = entry if entry.kind == TURN else self._safe(entry)  # the id of some facts is made from their text
        fate = Tombstones(tables).fate_of(entry)
        if is_forgotten and fate != FORGOTTEN:
            self._forgotten.append(entry._replace(text="", reply="") if entry.kind == TURN else entry)
        if is_forgotten or fate == FORGOTTEN:
            return FORGOTTEN
        if (known := tables.get(entry.place, entry.id)) or entry.key in self._wanted:
            is_other = known and entry.kind == FACT and loosely(known.text) != loosely(entry.text)
            return "conflicting" if is_other else "already_present"
        if not self._is_allowed(entry):
            return "forbidden"
        if fate and not self._brings_back_erased:
            return fate
        self._wanted.add(entry.key)
        return f"{entry.kind}s"

    def _safe(self, entry: Entry) -> Entry:
        return masked_entry(entry, self._secrets)

    def _is_allowed(self, entry: Entry) -> bool:
        if entry.kind != TURN:
            return self._admits_facts_of(entry.origin.project)
        agent, folder = agent_name(*entry.origin[1:]), entry.details.get("folder", "")
        is_allowed, expiry = self._verdict(agent, entry.origin.project, folder)
        return is_allowed and (entry.seconds or 0) >= expiry

    def _judge(self, agent: str, *places: str) -> tuple[bool, float]:
        """By the turn's own agent or, if that is not here, by the most lenient one."""
        judges = [one for one in self._everyone if one.name == agent] or self._everyone
        willing = [
            one
            for one in judges
            if one.store_turns and not any(is_excluded(place, one, self._choices) for place in places)
        ]
        return bool(willing), min((one.expiry for one in willing), default=0)

    def _judge_project(self, project: str) -> bool:
        """A fact names no folder, but the turns of its project do."""
        places = [project, *self._export.folders[project]] if project else []
        return not all(any(is_excluded(place, one, self._choices) for place in places) for one in self._everyone)
