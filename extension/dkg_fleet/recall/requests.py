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
from .sentences import GAP, sentences_in, start_of

_FEWEST_TERMS = 2  # of a request that stands by itself
_LONGEST_BACKGROUND = 4000  # characters
_CHORES = frozenset(terms("commit push pr merge ship"))
_COURTESIES = frozenset(
    terms(
        "hi hello hey thanks thx ty cheers bye perfect awesome lgtm danke merci gracias"
        " \u0441\u043f\u0430\u0441\u0438\u0431\u043e \u8c22\u8c22 \u3042\u308a\u304c\u3068\u3046"
    )
)
_BESIDE_THEM = frozenset(terms("git main origin open create pull request tomorrow night \u597d\u7684"))
_FAREWELL = re.compile(
    r"\b(?:for (?:today|tonight)|see you|call it a (?:day|night)|(?:nice|good|great) (?:work|job)|good ?night"
    r"|stop (?:here|there)|that's (?:all|it)|bis morgen|f\u00fcr heute|hasta ma\u00f1ana|por hoy|\u00e0 demain)\b"
    "|\u043d\u0430 \u0441\u0435\u0433\u043e\u0434\u043d\u044f"
)
_POINTING_BACK = r"\b(?:\d|all|both|rest|remaining|next|th[eo]se|them|list|to-?dos?|steps?|items?|finish|continue)\b"
_MOST_WORDS_TO_CLOSE, _LONGEST_GOODBYE = 12, 160  # the last in characters, of the agent's answer


def closes(turn: Entry) -> bool:
    """It only gives thanks, says goodbye or commits. Beside a farewell or git's work, it may have a word of its own."""
    text = turn.text[:200].lower().replace("\u2019", "'")
    said, commands = terms(_FAREWELL.sub(" ", text)), [step["command"] for step in commands_of(turn)]
    is_chore, is_farewell = not _CHORES.isdisjoint(said), bool(_FAREWELL.search(text))
    if changed_in(turn) or not (is_chore or is_farewell or _COURTESIES.intersection(said)):
        return False
    is_goodbye = is_farewell and not commands and len(turn.reply) <= _LONGEST_GOODBYE
    is_gits = is_chore and bool(commands) and all(one.startswith(("git ", "gh ")) for one in commands)
    is_brief = len(text.split()) <= _MOST_WORDS_TO_CLOSE and "?" not in text
    return len(own_terms(said)) <= is_brief * (is_goodbye + 2 * is_gits)


def may_have_done(points: list[list[str]], turn: Entry) -> bool:
    """Unless it only ran a chore, or was asked for something else and has none of their words."""
    said, own = terms(turn.text[:500]), set(telling(terms(" ".join(map(" ".join, points)))))
    if not own.isdisjoint(terms(f"{turn.whole_text} {turn.work_text}")) or re.search(_POINTING_BACK, turn.text.lower()):
        return True
    is_a_chore = not changed_in(turn) and not routine_terms().isdisjoint(said) and not own_terms(said)
    return not (is_a_chore or len(own_terms(said)) >= _FEWEST_TERMS)


def request_in(prompt: str, room: int) -> str:
    """Its start, unless that is only background and leaves no room for what it asks."""
    prose = prose_of(prompt) or prompt
    start, sentences = start_of(prose, room), list(sentences_in(prose[:_LONGEST_BACKGROUND]))
    place = next((place for place, one in enumerate(sentences) if re.search(f"{TASK} ", one.lower())), 0)
    is_shown = not place or sentences[place] in start
    return start if is_shown else f"{GAP} {start_of(' '.join(sentences[place:]), room - len(GAP) - 1)}"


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
