"""The verbs that stop and start the storing of turns: for a time, or for a folder."""

from __future__ import annotations

import math
import os
import re
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..choices import Choices, Pause
from ..exclusions import Exclusions, is_pattern
from ..projects import main_folder_of
from ..shared.errors import DkgError
from .verb import Answer, Caller, Verb

_UNITS = {
    ("s", "sec", "secs", "second", "seconds"): 1,
    ("m", "min", "mins", "minute", "minutes"): 60,
    ("h", "hr", "hrs", "hour", "hours"): 3600,
    ("d", "day", "days"): 86400,
    ("w", "wk", "wks", "week", "weeks"): 604800,
}
_PART = r"\s*([0-9]{1,6}(?:\.[0-9]+)?)\s*([a-z]+)"


def describe_pause(pause: Pause, command: str) -> str:
    end = f"`{command} resume`" if pause.end == math.inf else time.strftime("%Y-%m-%d %H:%M", time.localtime(pause.end))
    return f"paused until {end}"


def _pause(caller: Caller, arguments: Namespace) -> Answer:
    now = time.time()
    pause = Pause(now, now + _seconds(" ".join(arguments.duration)))
    with Choices.editing(caller.account) as choices:
        choices.pauses = [*_ended_by(now, choices.pauses), pause]
    return Answer([f"Storing is {describe_pause(pause, caller.command)}, in every agent. Recall and facts go on."])


def _resume(caller: Caller, _arguments: Namespace) -> Answer:
    if not Choices.read(caller.account).current_pause:
        return Answer(["Storing was not paused."])
    with Choices.editing(caller.account) as choices:
        choices.pauses = _ended_by(time.time(), choices.pauses)
    return Answer(["The pause is over. What was said during it will never be stored."])


def _exclude(caller: Caller, arguments: Namespace) -> Answer:
    folder = _folder(caller, arguments.path)
    if not (folder.is_dir() or is_pattern(folder)):
        raise DkgError(f"{folder} is not a folder, so nothing was excluded. Check the path.")
    with Choices.editing(caller.account) as choices:
        choices.excluded = sorted({*choices.excluded, folder})
    earlier = f"What is already stored stays; `{caller.command} forget` deletes it."
    return Answer([f"From now on nothing is stored from a session in or below {folder}, or in its worktrees.", earlier])


def _include(caller: Caller, arguments: Namespace) -> Answer:
    folder = _folder(caller, arguments.path)

    def covers(excluded: Path, other: Path) -> bool:
        return Exclusions([excluded], caller.account.home).cover(other)

    with Choices.editing(caller.account) as choices:
        before = choices.excluded
        choices.excluded = [one for one in before if not (covers(one, folder) and covers(folder, one))]
    if above := [one for one in choices.excluded if covers(one, folder)]:
        raise DkgError(f"{folder} is still excluded, as part of {above[0]}. Include that folder instead.")
    outcome = "is no longer" if choices.excluded != before else "was not"
    return Answer([f"{folder} {outcome} among the folders that you exclude."])


def _ended_by(now: float, pauses: list[Pause]) -> list[Pause]:
    return [Pause(min(start, now), min(end, now)) for start, end in pauses]


def _seconds(duration: str) -> float:
    if not duration:
        return math.inf
    if not (seconds := seconds_in(duration)):
        raise DkgError(f"{duration!r} is not a duration, so nothing was paused. Give one such as 30m, 2h or 1d.")
    return seconds


def seconds_in(duration: str) -> float:
    """0 if it is no duration."""
    parts = re.findall(_PART, duration.lower()) if re.fullmatch(f"(?:{_PART})+", duration.lower()) else []
    units = [next((seconds for names, seconds in _UNITS.items() if unit in names), 0) for _number, unit in parts]
    return sum(float(number) * unit for (number, _name), unit in zip(parts, units)) if all(units) else 0


def _folder(caller: Caller, named: str | None) -> Path:
    if named is None:
        return main_folder_of(caller.cwd, caller.account.home)
    return Path(os.path.realpath(caller.cwd / os.path.expanduser(named)))


def _takes_duration(parser: ArgumentParser) -> None:
    parser.add_argument("duration", nargs="*", metavar="DURATION", help="such as 30m, 2h or 1d (default: until resume)")


def _takes_path(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", metavar="PATH", help="a folder or a glob pattern (default: the project that you are in)"
    )


VERBS = [
    Verb("pause", "Stop storing turns, in every agent. No later import brings them in.", _pause, _takes_duration),
    Verb("resume", "End a pause.", _resume),
    Verb("exclude", "Store nothing from sessions in or below a folder.", _exclude, _takes_path),
    Verb("include", "Undo an exclude. Folders that the operator excludes stay excluded.", _include, _takes_path),
]
