"""What a turn asks for: work of its own, more of what was open, or only a commit or a goodbye."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..shared.text import Json
from ..store.attempts import only_looks
from ..store.entries import Entry
from ..store.index.prose import prose_of
from ..store.index.terms import routine_terms, telling, terms
from ..store.index.vocabulary import TASK
from .sentences import sentences_in, start_of

_FEWEST_TERMS = 2  # of a request that stands by itself
_LONGEST_BACKGROUND = 4000  # characters
_CHORES = frozenset(terms("commit push pr merge ship"))
_COURTESIES = frozenset(
    terms(
        "hi hello hey thanks thx ty cheers bye perfect awesome lgtm danke merci gracias"
        " \u0441\u043f\u0430\u0441\u0438\u0431\u043e \u8c22\u8c22 \u3042\u308a\u304c\u3068\u3046"
    )
)
_BESIDE_THEM = frozenset(
    terms(
        "git main origin open create pull request tomorrow night message sensible meaningful descriptive \u597d\u7684"
    )
)
_FAREWELL = re.compile(
    r"\b(?:for (?:today|tonight)|see you|call it a (?:day|night)|(?:nice|good|great) (?:work|job)|good ?night"
    r"|stop (?:here|there)|that's (?:all|it)|bis morgen|f\u00fcr heute|hasta ma\u00f1ana|por hoy|\u00e0 demain)\b"
    "|\u043d\u0430 \u0441\u0435\u0433\u043e\u0434\u043d\u044f(?: \u0432\u0441[\u0435\u0451])?"
)


def closes(turn: Entry) -> bool:
    """It only gives thanks, says goodbye or commits."""
    rest, farewells = _FAREWELL.subn(" ", turn.text[:200].lower().replace("\u2019", "'"))
    said = terms(rest)
    has_such_a_word = bool(farewells) or not (_CHORES.isdisjoint(said) and _COURTESIES.isdisjoint(said))
    return has_such_a_word and not own_terms(said) and not changed_in(turn)


def is_routine(turn: Entry) -> bool:
    """It closes, or only runs the tests or the like."""
    said = terms(turn.text[:200])
    return closes(turn) or not (changed_in(turn) or own_terms(said) or routine_terms().isdisjoint(said))


def routine_terms_of(turn: Entry) -> frozenset[str]:
    return (_CHORES | routine_terms()).intersection(terms(turn.text[:200]))


def request_in(prompt: str, room: int) -> str:
    """Its start. If that leaves out the first sentence that asks for something of its own, the two share the room."""
    prose = prose_of(prompt) or prompt
    sentences = sentences_in(prose[:_LONGEST_BACKGROUND])
    asking = (one for one in sentences if re.search(f"{TASK} ", one.lower()))
    task = next((one for one in asking if len(own_terms(terms(one))) >= _FEWEST_TERMS), "")
    if task[: room // 2] in (start := start_of(prose, room)):
        return start
    task = start_of(task, room // 2)
    return f"{start_of(prose, room - len(task))} {task}"


def stands_alone(prompt: str) -> bool:
    return len(own_terms(terms(prompt[:500]))) >= _FEWEST_TERMS or len(prompt.split()) > 4


def own_terms(said: Sequence[str]) -> set[str]:
    return set(telling(said)) - _CHORES - _COURTESIES - _BESIDE_THEM - routine_terms()


def changed_in(turn: Entry) -> list[str]:
    return [step["changed"] for step in turn.steps if "changed" in step]


def commands_of(turn: Entry) -> list[Json]:
    return [step for step in turn.steps if "command" in step and not only_looks(step["command"])]


def names_a_chore(turn: Entry) -> bool:
    return not _CHORES.isdisjoint(terms(turn.text))
