"""A prompt with its answer, as a reader finds it in a transcript."""

from __future__ import annotations

import hashlib
import os
import re
import time
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ..projects import in_repository, main_folder_of
from ..settings import Settings
from ..shared.clock import Period
from ..shared.text import Json, well_formed
from ..store.entries import ENDED, WORK, Entry, Origin, stamp
from ..store.turns import as_name, session_of, turn_entry
from .folders import folders_entered, folders_written_in
from .masking import masked
from .work import Step, work_of

LONGEST_TEXT = 8000  # characters; at six bytes each they still fit the node's limit for one literal
RETRY_SECONDS = 600  # for which the node does not get a turn that may go on, since a change costs it a rewrite

_RECALLED = re.compile(
    r"<(recalled-memory|organisation-conventions|memory-context)>\n(?:(?!<\1>).)*?</\1>\s*", re.DOTALL
)


class Turn(NamedTuple):
    session_id: str
    turn_id: str
    prompt: str
    reply: str
    failure: str | None = None  # `aborted` or `error`
    asked_at: float | None = None  # in Unix seconds; None for just now
    ended_at: float | None = None
    steps: Sequence[Step] = ()
    branch: str = ""
    visited: tuple[Path, ...] = ()  # the folders that the agent was in, the latest last
    later_ids: tuple[str, ...] = ()  # of the prompts that took it up again after an interrupt
    is_headless: bool = False  # in a session that a script or another agent may have started
    may_go_on: bool = False
    may_have_another_id: bool = False  # in the store
    other_steps: Sequence[Step] = ()  # of its sub-agents, which need not be kept with it
    undoes: Sequence[Period] = ()  # when the turns were asked that a rewind before it has taken back

    def within(self, settings: Settings) -> Settings:
        """Those of its session, with the places that it has been to. The last says most about its project."""
        steps, where = (*self.other_steps, *self.steps), (str(settings.cwd), settings.home)
        written = (one for step in steps for one in folders_written_in(step.command, *where))
        changed = (os.path.dirname(step.changed) for step in steps if step.changed)
        entered = (one for step in steps for one in folders_entered(step.command, *where))
        places = (settings.cwd / one for one in (*dict.fromkeys(written), *dict.fromkeys([*changed, *entered])))
        return settings.replace(visited=(*places, *self.visited, *settings.visited))

    def outline(self, settings: Settings) -> Entry:
        """Without its texts, which take time to mask."""
        date = stamp(self.asked_at or time.time())
        entry = turn_entry(session_of(settings.agent, self.session_id), as_name(self.turn_id), date=date)
        details: Json = {"state": "failed" if self.failure else "stored", "failure": self.failure, ENDED: self.ended_at}
        return entry._replace(details={key: value for key, value in details.items() if value}, owner=settings.name)

    def entry(self, settings: Settings, secrets: Sequence[str]) -> Entry:
        """This is the only way from a turn to the store, and it masks."""
        folder = well_formed(str(main_folder_of(settings.cwd, settings.home)))
        prompt, reply = (storable(_RECALLED.sub("", text), secrets) for text in (self.prompt, self.reply))
        shorten = cache(partial(in_repository, folder=settings.cwd, home=settings.home))
        work = settings.store_work and work_of(
            self.steps, self.branch, shorten, lambda text: masked(well_formed(text), secrets)
        )
        # The folder lets an import heed exclusions.
        outline, details = self.outline(settings), {"folder": folder * (folder != settings.project), WORK: work}
        return outline._replace(
            text=prompt if prompt.strip() else "(no text)",  # as of an image alone
            reply=reply,
            origin=Origin(settings.project, settings.agent, settings.profile),
            details={**outline.details, **{key: value for key, value in details.items() if value}},
        )


def id_of_prompt(milliseconds: int, text: str) -> str:
    """For an agent that gives it none. A fork repeats a prompt with its time, and so with its id."""
    return f"{milliseconds}-{hashlib.sha256(well_formed(text).encode()).hexdigest()[:16]}"


def storable(text: str, secrets: Sequence[str]) -> str:
    """Masked before the last cut, which could halve a secret. The first cut only bounds the masker's time."""
    return ends_of(masked(well_formed(ends_of(text, 5 * LONGEST_TEXT)), secrets), LONGEST_TEXT)


def ends_of(text: str, limit: int) -> str:
    return f"{text[: limit // 2]}\n[...]\n{text[-limit // 2 :]}" if len(text) > limit else text
