"""Reading turns from a transcript that only grows, as a stream that can be taken up again from a cursor."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, ClassVar, NamedTuple

from ..shared.clock import Period
from ..shared.disk import MIB
from ..shared.text import Json
from .drafts import Draft
from .lines import LONGEST_LINE, backwards, checksum_before, forwards, open_transcript, row_in, version_in
from .peeking import mapped, moment_of
from .sub_agents import SubAgents
from .turns import Turn

_MOST_TASKS = 50
_MOST_ROWS_BEFORE_A_HEADER = 200
_SIGN_OF_AN_ANSWER = re.compile(rb'"role": ?"assistant"')

Spans = list[list[int]]
"""The ranges of bytes from which a turn can be read again."""


class Header(NamedTuple):
    session_id: str
    folder: str
    started_at: float
    is_headless: bool = False
    is_sub_agents: bool = False
    branch: str = ""


class Reader(ABC):
    """A subclass says what each row means. A cursor holds offsets and ids, and nothing that was said."""

    title: ClassVar[str]
    patterns: ClassVar[tuple[str, ...]]  # of its transcripts, in the agent's folder
    other_format = "compressed file, which has to be unpacked first"  # what one of those is that is no .jsonl

    def __init__(self, stream: BinaryIO, cursor: Json, wanted: Collection[str] | None = None) -> None:
        """`wanted` has the ids of the only prompts that make a turn."""
        self._stream, self._wanted, self.path = stream, wanted, Path(stream.name)
        self._offset = self._row_start = int(cursor.get("offset", 0))
        self._tasks: dict[str, Spans] = dict(cursor.get("tasks", {}))
        self._spans: Spans = []
        self._prelude: int | None = None
        self._finished: list[Turn] = []
        self._known: Turn | None = None  # the draft as an earlier reading left it
        self._is_replaying = False
        self._undone: list[Period] = list(map(tuple, cursor.get("undone", ())))  # for the next turn to say
        self._removals: Collection[float] = ()
        self.delegated_by: tuple[Path, ...] = ()  # the transcripts that lead to this one, if only its work is read
        self._sub_agents = SubAgents(self._transcripts_below, self._work_in)
        self.draft: Draft | None = None
        self.asked: set[str] = set()  # the ids of the prompts that were recognised
        self.answers: dict[str, str] = {}  # the last of each run, by its id, or by "" if that came before the cursor
        self._run_id = ""
        self.damage: set[str] = set()
        self.has_sign_of_an_answer = False
        self.header = self._find_header()
        self._replay([list(span) for span in cursor.get("turn", [])])
        self._known = None if cursor.get("isOpen") else self._known

    @classmethod
    def following(cls, stream: BinaryIO, cursor: Json, wanted: Collection[str]) -> Reader:
        """For a running session, which may have no cursor yet, or one of a file that has since been cut."""
        has_cursor = fits(cursor, stream)
        reader = cls(stream, cursor if has_cursor else {}, wanted)
        if not has_cursor:
            reader.skip_to_wanted()
        return reader

    @abstractmethod
    def header_in(self, row: Json) -> Header | None: ...

    @abstractmethod
    def opening_in(self, row: Json) -> str:
        """The id of the turn that begins with this row, if one does."""

    @abstractmethod
    def take(self, row: Json) -> None: ...

    def is_rewind(self, _row: Json) -> bool:
        """Whether it says that turns before it were undone."""
        return False

    def undone_by(self, _rewind: Json) -> list[Period]:
        return []

    @property
    def cursor(self) -> Json:
        last = self.draft and self.draft.turn(is_last=True)
        offset = self._offset if self._prelude is None else self._prelude
        spans = [[start, min(end, offset)] for start, end in self._spans]
        place: Json = {"offset": offset, "check": checksum_before(offset, self._stream)}
        place["undone"] = [*self._undone, *(self.draft.undoes if self.draft and not last else ())]
        return {**place, "turn": spans, "tasks": self._tasks, "isOpen": bool(last and last.may_go_on)}

    @property
    def version(self) -> str:
        return version_in(self._stream)

    def skip_to_wanted(self) -> None:
        """In place of a cursor: go back from the end over the wanted turns."""
        self._offset = end = os.fstat(self._stream.fileno()).st_size
        for offset, line in backwards(self._stream.fileno(), 0, end):
            if self.is_rewind(row := row_in(line) or {}):
                self._offset = offset
            elif opening := self.opening_in(row):
                if opening not in (self._wanted or ()):
                    self._offset = offset if self._offset == end else self._offset
                    return
                self._offset = offset
        self._offset = 0

    def turns(self, removals: Collection[float]) -> Iterator[Turn]:
        """Those that are new or have gone on. The cursor is valid after each. Call it again for more."""
        self.header, self._removals = self.header or self._find_header(), removals
        for end, line in forwards(self._stream, self._offset):
            self._take_line(end, line)
            while self._finished:
                yield self._finished.pop()
        if (last := self._turn(is_last=True)) and last != self._known:
            self._known = last
            yield last

    def expect_prompt(self, turn_id: str) -> None:
        """The rows from this one on belong to it."""
        self._prelude, self._run_id = self._row_start, turn_id

    def ask(self, turn_id: str, text: str, row: Json, *, is_persons: bool = True, mark: str = "") -> None:
        """`mark` is what the hook calls the prompt, if it is not told the id."""
        if self.delegated_by:
            return
        start, draft = self._row_start if self._prelude is None else self._prelude, self.draft
        self._prelude, self._run_id = None, mark or turn_id
        self.asked.add(self._run_id)
        is_wanted = is_persons and (self._wanted is None or self._is_replaying or self._run_id in self._wanted)
        takes_up = draft and is_wanted and draft.is_taken_up_by(text, moment_of(row), self._removals)
        if draft and is_persons and (turn_id in draft.ids or takes_up):
            draft.add_prompt(turn_id, text)
            return
        self._finish(start)
        if is_wanted and self.header and not self.header.is_sub_agents:
            self.draft = Draft(self.header.session_id, [turn_id], [text], moment_of(row))
            self.draft.undoes, self._undone = self._undone, []
            self._spans = [[start, start]]

    def answer(self, text: str, row: Json, *, is_more: bool = False) -> None:
        if text := text.strip():
            self.answers |= {} if self._wanted is None else {self._run_id: text}
            if self.draft:
                self.draft.answer(text, moment_of(row), is_more=is_more)

    def stop(self, failure: str | None = None) -> None:
        self._prelude = None
        if self.draft:
            self.draft.stop(failure)

    def leave_turn(self) -> None:
        """No later prompt takes it up."""
        self._finish(self._row_start)

    def undo(self, periods: Iterable[Period]) -> None:
        """The open turn has undone those that were asked then or, if there is none, the next has."""
        (self.draft.undoes if self.draft else self._undone).extend(periods)

    def rows_back_to(self, sign: bytes) -> Iterator[Json]:
        """From the row before this one, back to the last with that sign, or with b"" to the first of all.

        There are none if no row has the sign, or while a turn is read again.
        """
        if self._is_replaying:
            return
        rows = mapped(self.path)
        if (found := rows.rfind(sign, 0, self._row_start) if sign else 0) >= 0:
            lines = backwards(self._stream.fileno(), rows.rfind(b"\n", 0, found) + 1, self._row_start)
            yield from (row_in(line) or {} for _offset, line in lines)

    def start_task(self, task_id: str, *, is_delegation: bool) -> None:
        """It goes on in the background, and its result may come after other turns."""
        if self.draft:
            self.draft.delegations.update([task_id] * is_delegation)
        if self.draft and not self._is_replaying:
            self._tasks = dict([*self._tasks.items(), (task_id, self._spans)][-_MOST_TASKS:])

    def take_up_task(self, task_id: str, run_id: str) -> None:
        """What follows belongs to the turn that started it."""
        if self.delegated_by:
            return
        self.stop()
        spans = self._tasks.get(task_id, [])
        if not (self._is_replaying or (spans and _start_of(spans) == _start_of(self._spans))):
            self._finish(self._row_start)
            self._replay(spans)
            self._spans += [[self._row_start] * 2] if self.draft else []
        self._run_id = run_id
        self.asked.add(run_id)
        if self.draft:
            self.draft.resume(was_delegated=task_id in self.draft.delegations)
            self.draft.delegations.discard(task_id)

    def adopt_work_of(self, sub_agent: str, row: Json) -> None:
        """Up to the time of this row."""
        if self.draft and (work := self._sub_agents.work_of(sub_agent, self.draft)):
            self.draft.adopt(sub_agent, work, moment_of(row))

    def transcripts_of(self, _sub_agent: str) -> Iterable[Path]:
        return ()

    def _transcripts_below(self, sub_agent: str) -> Iterator[Path]:
        return (path for path in self.transcripts_of(sub_agent) if path not in (*self.delegated_by, self.path))

    def _work_in(self, path: Path, blank: Draft) -> Draft:
        with open_transcript(str(path)) as stream:
            reader = type(self)(stream, {})
            reader.draft, reader.delegated_by = blank, (*self.delegated_by, self.path)
            for _end, line in forwards(stream, 0):
                reader.take(row_in(line) or {})
        return blank

    def _find_header(self) -> Header | None:
        rows = (row_in(line) or {} for _end, line in islice(forwards(self._stream, 0), _MOST_ROWS_BEFORE_A_HEADER))
        return next(filter(None, map(self.header_in, rows)), None)

    def _take_line(self, end: int, line: bytes) -> None:
        self._row_start = self._offset
        if (row := row_in(line)) is not None:
            if self.is_rewind(row):
                self.leave_turn()
                self.undo(self.undone_by(row))
            self.take(row)
        elif line.strip():
            is_long = len(line) > LONGEST_LINE
            self.damage.add(f"line of more than {LONGEST_LINE // MIB} MiB" if is_long else "damaged line")
            if self.draft and not self.draft.is_unanswered:  # it may be a prompt, whose answer is not this turn's
                self._finish(self._row_start)
        self.has_sign_of_an_answer = self.has_sign_of_an_answer or bool(_SIGN_OF_AN_ANSWER.search(line))
        self._offset = end
        if self._spans:
            self._spans[-1][1] = end

    def _finish(self, end: int) -> None:
        if self._spans:
            self._spans[-1][1] = end
        turn = self._turn(is_last=False)
        self._finished += [turn] if turn and turn != self._known and not self._is_replaying else []
        self._undone += self.draft.undoes if self.draft and not turn else []
        self.draft, self._spans, self._known = None, [], None

    def _replay(self, spans: Spans) -> None:
        position, prelude = self._stream.tell(), self._prelude
        self._is_replaying = True
        for start, stop in spans:
            for end, line in forwards(self._stream, start):
                if end > stop:
                    break
                self.take(row_in(line) or {})
        self._is_replaying, self._prelude = False, prelude
        self._stream.seek(position)
        self._spans, self._known = spans if self.draft else [], self._turn(is_last=True)
        # The tasks of one turn share its list, so that each sees what is added to it.
        self._tasks |= {task: spans for task, one in self._tasks.items() if _start_of(one) == _start_of(spans)}

    def _turn(self, *, is_last: bool) -> Turn | None:
        is_headless = bool(self.header and self.header.is_headless)
        return self.draft.turn(is_last=is_last, is_headless=is_headless) if self.draft else None


def fits(cursor: Json, stream: BinaryIO) -> bool:
    """Copilot CLI cuts its file at a rewind, after which that may grow past the cursor again."""
    return "check" in cursor and cursor["check"] == checksum_before(cursor["offset"], stream)


def _start_of(spans: Spans) -> int | None:
    return spans[0][0] if spans else None


def transcripts_in(agent_dir: Path, reader: type[Reader]) -> list[Path]:
    return [path for pattern in reader.patterns for path in sorted(agent_dir.glob(pattern))]
