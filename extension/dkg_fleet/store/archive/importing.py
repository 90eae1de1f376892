"""Import: add to the node what an export has and it lacks, masked, and by the rules that hold for a new turn."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from ... import access_log
from ...capture.consent import is_excluded
from ...capture.known_secrets import known_secrets
from ...capture.masking import masked
from ...capture.turns import TURNS, storable
from ...choices import Choices
from ...shared import clock, rdf
from ...shared.client import Asset
from ...shared.connections import agent_name
from ...shared.text import Json
from .. import canary
from ..erased import Erased, between_erases
from ..facts import NEVER, PREDICATES, REMOVALS, REMOVED, UPSTREAM, project_in, reach_quad
from ..index.entries import Removal, short_id
from ..index.overlap import Overlap
from ..namespace import NAMESPACE
from ..turn_notes import MARKS, NOTES
from . import chat, records, writing
from .contents import Contents, forgotten_by
from .erasing import clear_indexes
from .memories import Memory
from .report import Report
from .snapshot import Quad

_LEFT_OUT = "are past retention_days, from an excluded folder, forbidden by store_turns, or were forgotten and erased"


def import_from(memory: Memory, path: Path, by: str, *, check_mode: bool, source: str = "") -> Report:
    """The whole file is checked before anything is written. A run that was interrupted is finished by the next."""
    named = {Asset(record["graph"], record["asset"]) for record in records.read(path) if record["type"] != "turn"}
    unused = named.difference(memory.fact_assets)
    memory = replace(memory, other_assets=sorted(unused))
    with between_erases(memory.account), Contents.read(memory) as contents:
        plan = _Plan(memory, contents, path)
        report = plan.report
        report.warnings += (f"No agent here reads the facts in {asset.graph}/{asset.name}." for asset in sorted(unused))
        if left_out := report.counts["left_out"]:
            report.warnings.append(f"{left_out} turn(s) or fact(s) were left out. They {_LEFT_OUT}.")
        if conflicts := report.counts["conflicting"]:
            report.counts["left_out"] += conflicts
            report.warnings.append(
                f"{conflicts} fact(s) were left out, since memory has their ids with another text. "
                "To change a fact, forget it and add the new text."
            )
        if report.steps and not check_mode:
            access_log.record(memory.account, by, "import", f"{report.amount} from {source or path}")
            # Whatever hides something goes first.
            for asset in reversed(memory.assets):
                _write(memory, asset, plan.groups(asset))
            clear_indexes(memory.account)
            canary.dismiss(memory.account, memory.node)
            canary.note_any(memory.account, memory.node, memory.assets)
    return report


def _write(memory: Memory, asset: Asset, groups: Iterator[list[Quad]]) -> None:
    for number, batch in enumerate(writing.in_batches(groups)):
        if number == 0:
            writing.reopen(memory.node, asset)
        writing.write(memory.node, asset, batch)


class _Plan:
    def __init__(self, memory: Memory, contents: Contents, path: Path) -> None:
        self._memory, self._contents, self._path = memory, contents, path
        self._secrets = known_secrets(memory.settings)
        self._erased, self._choices = Erased.read(memory.account), Choices.read(memory.account)
        self._everyone = memory.agents or [memory.settings]
        self._verdict, self._admits_facts_of = cache(self._judge), cache(self._judge_project)
        self._quads: dict[Asset, dict[Quad, None]] = defaultdict(dict)
        self._positions: set[int] = set()  # of the turns to write
        self.report = Report()
        stored = {turn.key for turn in contents.turns()}
        quads, self._folders = [], defaultdict[str, set[str]](set)  # by project
        for record in records.read(path):
            if record["type"] == "turn":
                self._folders[record.get("project", "")].add(record.get("folder", ""))
            elif record["type"] != "fact":
                quads.append(_quad(record))
        self._unmigrated = set(forgotten_by(quads).unmigrated)
        for position, record in enumerate(self._records()):
            outcome = self._weigh_turn(record, stored) if record["type"] == "turn" else self._weigh_other(record)
            self.report.counts[outcome] += record["type"] in ("turn", "fact")
            self._positions.update([position] if outcome == "turns" else [])
        changed = {*self._quads, *([TURNS] if self._positions else [])}
        self.report.steps += (f"add to {one.graph}/{one.name}" for one in reversed(memory.assets) if one in changed)

    def groups(self, asset: Asset) -> Iterator[list[Quad]]:
        yield from ([quad] for quad in sorted(self._quads.get(asset, ()), key=lambda quad: quad[1] not in REMOVALS))
        if asset in (TURNS, NOTES) and self._positions:
            turns = (record for position, record in enumerate(self._records()) if position in self._positions)
            yield from (
                list(chat.quads_of(self._masked(one))) if asset == TURNS else chat.notes_of(one) for one in turns
            )

    def _records(self) -> Iterator[Json]:
        """The removals of an earlier release's export hide the turns of that export, and no others."""
        overlap, now = Overlap(one.text for one in self._unmigrated), clock.iso_stamp(clock.now())
        for record in records.read(self._path):
            yield (
                {"hidden": now, **record}
                if record["type"] == "turn" and overlap.hides(chat.entry_of(record))
                else record
            )
            if record["type"] == "removal":
                removal = Removal(short_id(record["subject"]), masked(record["text"], self._secrets))
                if Removal(removal.id, record["text"]) in self._unmigrated:
                    yield {**record, "type": "triple", **reach_quad(removal, NEVER)}

    def _weigh_turn(self, record: Json, stored: set[tuple[str, str]]) -> str:
        key = record["session"], record["id"]
        if key in stored:
            for quad in chat.notes_of(record):
                if quad[1] in MARKS.values() and quad[1] not in dict(
                    self._contents.snapshots[NOTES].properties(quad[0])
                ):
                    self._quads[NOTES][quad] = None
            return "already_present"
        agent = agent_name(record.get("agent", ""), record.get("profile", ""))
        is_allowed, expiry = self._verdict(agent, record.get("project", ""), record.get("folder", ""))
        if not is_allowed or self._erased.has_turn(*key) or (clock.unix_seconds(record["date"]) or 0) < expiry:
            return "left_out"
        stored.add(key)
        return "turns"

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
        places = [project, *self._folders[project]] if project else []
        return not all(any(is_excluded(place, one, self._choices) for place in places) for one in self._everyone)

    def _weigh_other(self, record: Json) -> str:
        asset, subject = Asset(record["graph"], record["asset"]), record["subject"]
        if self._erased.has_fact(subject) or (
            record["type"] == "fact" and not self._admits_facts_of(project_in(subject))
        ):
            return "left_out"
        known = {(name, rdf.text_of(value)) for name, value in self._contents.snapshots[asset].properties(subject)}
        as_it_was, quad = _quad(record), _quad(self._masked(record))
        if quad in self._quads.get(asset, ()) or any(
            (one[1], rdf.text_of(one[2])) in known for one in (as_it_was, quad)
        ):
            return "already_present"
        if record["type"] == "fact" and subject.startswith(NAMESPACE) and dict(known).keys() & PREDICATES:
            return "conflicting"
        self._quads[asset][quad] = None
        return "facts"

    def _masked(self, record: Json) -> Json:
        def safe(text: str) -> str:
            whole = masked(text, self._secrets)
            return whole if rdf.size_of(rdf.quoted(whole)) <= rdf.LITERAL_LIMIT else storable(text, self._secrets)

        names = ("text", "prompt", "reply", "failure", "attachments")
        changes: Json = {name: safe(record[name]) for name in names if isinstance(record.get(name), str)}
        changes["tools"] = [{**tool, "arguments": safe(tool["arguments"])} for tool in record.get("tools", [])]
        if record["type"] == "triple":
            term = rdf.value(rdf.escaped(record["object"]))
            text = rdf.text_of(term)
            changes["object"] = term if safe(text) == text else rdf.quoted(safe(text))
        return {**record, **changes}


def _quad(record: Json) -> Quad:
    subject = record["subject"]
    if record["type"] == "triple":
        return subject, record["predicate"], rdf.value(rdf.escaped(record["object"]))
    if record["type"] == "removal":
        return subject, REMOVED, rdf.quoted(record["text"])
    if subject.startswith(NAMESPACE):
        return subject, NAMESPACE + record["target"], rdf.quoted(record["text"])
    return subject, UPSTREAM, rdf.quoted(f"[{record['target']}]\n{record['text']}")
