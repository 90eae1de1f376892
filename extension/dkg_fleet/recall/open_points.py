"""What an agent's answer says is still to be done."""

from __future__ import annotations

import re

from ..store.index.prose import FENCED, parts_of
from .sentences import sentences_in

_LABEL = (
    r"(?:still |things |left )?to[- ]?dos?(?: list)?|remaining(?: \w+)?|(?:recommended |what's )?next(?: steps?| up)?"
    r"|follow-?ups?|action items|not (?:yet )?(?:done|implemented)|(?:what's )?left|(?:still )?open(?: \w+)?"
    r"|outstanding|pending|in progress|not started|unfinished|blocked|known issues"
    "|noch offen|n\u00e4chste schritte|pendientes?|pr\u00f3ximos pas+os|reste \u00e0 faire|prochaines \u00e9tapes"
    "|\u043e\u0441\u0442\u0430\u043b\u043e\u0441\u044c|\u5f85\u529e|\u4e0b\u4e00\u6b65|\u6b8b\u308a"
)
_IS_A_LABEL = re.compile(rf"\W*(?:suggested |\d\. )?(?:{_LABEL})(?: \(.*\)| for \w+)?\W*", re.IGNORECASE)
_OPEN = re.compile(
    rf"^\W*(?:{_LABEL})[*_]*[:\uff1a]|\|\W*(?:{_LABEL})\W*\||\[ \]|^Next, (?:I'll|we|you)"
    r"|^\W*(?:do not|don't) (?:deploy|merge|release|ship)(?: this| it)? (?:yet|until|before)\b"
    r"|\b(?:still (?:to|open|need|miss|pending|outstanding|fail|left|ha(?:s|ve) to)|next steps?|unfinished"
    r"|(?<!had )(?<!was )(?<!that is )(?<!that are )not yet|did(?:n't| not) get to|could(?:n't| not) run"
    r"|remains? (?:to|open|undone|untested)|what remains|remains?[.;]|(?<!aligned )(?<!the )left (?:to|for)"
    r"|(?<!of )what(?:'s| is) left|remaining (?:work|steps?|tasks?)|blocked (?:on|by)"
    r"|open (?:items?|questions?|points?)|tests? (?:(?:is|are) failing|fails?\b(?! (?:if|when|without)))"
    r"|ha(?:ve|s)(?:n't| not) (?:yet|(?:been )?(?:started|done|run|tested|written|implemented)))",
    re.IGNORECASE,
)
_NOTHING_OPEN = re.compile(
    r"\b(?:nothing|none|no (?:\w+ )?(?:work|tasks?|steps?|items?|issues?))\b[\w ]{0,12}\b(?:left|remain|to-?do|open)"
    r"|\bno (?:\w+ )?(?:remaining|open|next|follow|tests? (?:is|are|fail))|\[x\]"
    r"|^[-*\d.) ]*(?:[\u2705\u2713\u2714]|~~)(?!.*\b(?:but|not)\b)"
    r"|^\W*(?:[\w ]+:\W*)?(?:none|nothing)(?:\W*$|[,.])",
    re.IGNORECASE,
)
_MENDED = r"\b(?:(?<!for )now|(?<!not )(?<!n't )fixed)\b"
_ITEM = re.compile(r"\s+\S|[-*\u2022] |\d+[.)] ")
_HEADING = re.compile(r"#+ |\*\*[^*]+\*\*:?\s*$")
_BELOW_ALL_HEADINGS = 7


def open_in(answer: str) -> list[list[str]]:
    """The sentences of each point: one that says so itself, or a line below a heading or a sentence that does."""
    points: list[list[str]] = []
    depth = 0  # of the heading that says so, while its section lasts
    is_in_list = takes_prose = False
    for part, kind in parts_of(answer):
        sentences = list(sentences_in(f"```{part}```" if kind == FENCED else part))
        if not sentences:
            continue
        if kind == FENCED:
            points[-1:] = [point + sentences * is_in_list for point in points[-1:]]
        elif is_heading(part):
            level = (len(part) - len(part.lstrip("#"))) or _BELOW_ALL_HEADINGS
            is_below = 0 < depth < level < _BELOW_ALL_HEADINGS
            is_in_list = is_below or bool(_IS_A_LABEL.fullmatch(part)) or _is_open(part)
            depth, takes_prose = depth if is_below else level * is_in_list, is_in_list and bool(_HEADING.match(part))
        elif takes_prose or (is_in_list and _ITEM.match(part)):
            points += [] if _NOTHING_OPEN.search(part) else [sentences]
            takes_prose = takes_prose and not _ITEM.match(part)  # a paragraph after the list is no part of it
        else:
            points += ([sentence] for sentence in sentences if _is_open(sentence) and not _was_mended(sentence, answer))
            is_in_list = _is_open(sentences[-1]) and not _ITEM.match(part)
    return points


def is_heading(line: str) -> bool:
    return bool(_IS_A_LABEL.fullmatch(line) or _HEADING.match(line))


def _is_open(sentence: str) -> bool:
    return bool(_OPEN.search(sentence.replace("\u2019", "'"))) and not _NOTHING_OPEN.search(sentence)


def _was_mended(sentence: str, answer: str) -> bool:
    """It gives the cause of a failure, and the answer goes on to the cure."""
    return "test fails because" in sentence and bool(re.search(_MENDED, answer.partition("fails because")[2]))
