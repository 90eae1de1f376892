"""A session with its forks and copies. They repeat one another's turns, so they are imported together."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import NamedTuple

from ...._engine.tree import fingerprint
from ...._runtime.transcripts.damage import Damage
from ...._runtime.transcripts.places import Source
from ...._runtime.transcripts.selection import Selection
from ...._runtime.transcripts.transcript import Header, read
from ...._runtime.transcripts.turns import NODE_ID


class Member(NamedTuple):
    source: Source
    header: Header


class Family(NamedTuple):
    founder: str  # the id of the first session, whose file may be gone
    members: list[Member]  # oldest first

    @property
    def sessions(self) -> set[str]:
        return set(filter(NODE_ID.fullmatch, [self.founder, *(member.header.id for member in self.members)]))

    def stamp(self, selection: Selection) -> str:
        """Differs once a file has changed, or other turns are asked for."""
        return fingerprint(json.dumps([str(selection.since), [member.source for member in self.members]]).encode())


def find_families(sources: Iterable[Source], selection: Selection, damage: Damage) -> list[Family]:
    """Oldest first. Only headers are read."""
    members = []
    for source in filter(selection.may_include, sources):
        header = read(source, damage, lambda transcript: transcript.header)
        if header is None or header.depth or not selection.includes(header):
            continue
        if NODE_ID.fullmatch(header.id):
            members.append(Member(source, header))
        else:
            damage.note("session whose id the node would refuse", source.path)
    by_name = {os.path.basename(member.source.path): member.header for member in members}
    families: dict[str, list[Member]] = {}
    for member in sorted(members, key=lambda one: (one.header.start, bool(one.header.forked_from), -one.source.size)):
        families.setdefault(_founder(member.header, by_name), []).append(member)
    return [Family(*family) for family in families.items()]


def _founder(header: Header, by_name: dict[str, Header]) -> str:
    visited = set()
    while header.forked_from and header.id not in visited:
        visited.add(header.id)
        if header.forked_from not in by_name:  # as a rule, a file is named <id>.jsonl or <time>_<id>.jsonl
            return header.forked_from.removesuffix(".jsonl").rpartition("_")[2]
        header = by_name[header.forked_from]
    return header.id
