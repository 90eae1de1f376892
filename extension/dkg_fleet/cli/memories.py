"""The verbs that add to memory, show it, and forget a part."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..shared.errors import DkgError
from ..shared.text import Json, counted, printable
from . import filters, work
from .verb import PIPE, Answer, Caller, Verb

if TYPE_CHECKING:
    from ..store.review import Item, Review

_USUAL_LIMIT = 20
_MOST_FOUND = 100
_HIDDEN = "the turns that are hidden because a fact was removed"


def _add(caller: Caller, arguments: Namespace) -> Answer:
    from ..capture.remember import remember  # which no other verb should wait for

    text = _piped_text(caller) if arguments.words == [PIPE] else " ".join(arguments.words)
    edit = {"action": "add", "content": text, "everywhere": arguments.everywhere}
    agents = sorted(caller.connected_agents(), key=lambda agent: not agent.use_node)
    results = [remember(agent, edit) for agent in {agent.memory_asset: agent for agent in reversed(agents)}.values()]
    repository = "" if arguments.everywhere else agents[0].repository
    return Answer(
        [f"Saved, for {repository or 'every project'}.", *{one["masked"] for one in results if "masked" in one}]
    )


def _piped_text(caller: Caller) -> str:
    try:
        return caller.pipe().read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DkgError("The input is not UTF-8, so nothing was saved. Convert it first, as with iconv.") from None


def _show(caller: Caller, arguments: Namespace) -> Answer:
    review = _review(caller)
    if not (found := review.with_ids([arguments.id]) or review.session(arguments.id)):
        raise DkgError(" ".join([f"Nothing in memory has the id {arguments.id}.", *review.caveats]))
    lines = []
    fixes = review.fixes(found)
    for memory, mended in zip(found, fixes):
        entry = memory.entry
        parts = {"": entry.text} if memory.is_fact else {"you: ": entry.text, "agent: ": entry.reply}
        lines += [_heading(memory), *(f"  {line}" for who, text in parts.items() for line in (who + text).splitlines())]
        lines += (f"  {line}" for line in work.lines_of(entry.details.get("work", {}), mended))
    if not found[0].is_fact and found[0].entry.id == arguments.id:
        lines.append(f"`{caller.command} show {shlex.quote(found[0].entry.session)}` shows its session.")
    items = [{**_as_json(one), **work.as_json(mended)} for one, mended in zip(found, fixes)]
    return Answer([*lines, *review.caveats], {"items": items, "warnings": review.caveats})


def _search(caller: Caller, arguments: Namespace) -> Answer:
    if arguments.limit > _MOST_FOUND:
        raise DkgError(f"A search shows {_MOST_FOUND} at most. `{caller.command} list` has no such limit.")
    only, review = filters.filter_in(caller, arguments), _review(caller)
    return _listing(
        review, review.search(" ".join(arguments.words), arguments.limit + 1, only), arguments.limit, "matches"
    )


def _list(caller: Caller, arguments: Namespace) -> Answer:
    only, review = filters.filter_in(caller, arguments), _review(caller)
    found = review.newest(arguments.limit + 1, only, hidden=arguments.hidden)
    is_filtered = arguments.project or arguments.agent or arguments.since or arguments.kind
    return _listing(
        review, found, arguments.limit, "is hidden" if arguments.hidden else "matches" if is_filtered else "yet"
    )


def _forget(caller: Caller, arguments: Namespace) -> Answer:
    from ..capture.cut_off import store_before_forgetting  # which no other verb should wait for

    if sum(map(bool, (arguments.ids, arguments.matching, arguments.hidden))) != 1:
        raise DkgError(f"Give either ids, which `{caller.command} search` shows, --matching WORDS or --hidden.")
    store_before_forgetting(caller.account, " ".join(arguments.matching or ()))
    review = _review(caller)
    named = _named_by(caller, arguments, review)
    memories = review.with_quotations(named)
    if not memories:
        if arguments.matching:  # a prompt that was interrupted may have the words, and is in no turn yet
            review.forget([])
        return Answer(["Nothing in memory matches.", *review.caveats], is_well=not review.caveats)
    quoting = list(_lines(memories[len(named) :]))
    quoting = ["These turns quote such a fact whole, and go with it:", *quoting] if quoting else []
    shown = [*_lines(named), *quoting, *_reach(memories), *review.caveats]
    if not arguments.yes:
        if caller.confirm is None:
            return Answer(
                [*shown, f"Nothing was forgotten yet. To forget {_count(memories)}, add --yes."], is_well=False
            )
        if not caller.confirm("\n".join([*map(printable, shown), f"Forget {_count(memories)}?"])):
            return Answer(["Nothing was forgotten."], is_well=False)
    review.forget(memories)
    done = f"Forgot {_count(memories)}."
    if caller.memory().nodes and not all(memory.team for memory in memories):
        done += " The node drops the text as soon as it answers."
    return Answer([done, *quoting, *_reach(memories), *review.caveats, *review.remnants])


def _named_by(caller: Caller, arguments: Namespace, review: Review) -> list[Item]:
    if arguments.hidden:
        named = review.hidden()
    else:
        named = review.with_ids(arguments.ids) if arguments.ids else review.matching(" ".join(arguments.matching))
    if unknown := set(arguments.ids) - {memory.entry.id for memory in named}:
        missing = f"Nothing in memory has the id {', '.join(sorted(unknown))}, so nothing was forgotten."
        raise DkgError(" ".join([missing, *review.caveats]))
    if arguments.ids and any(memory.entry.kind == "knowledge" for memory in named):
        raise DkgError("That is your organisation's knowledge, which only its operator changes. Nothing was forgotten.")
    return [memory for memory in named if memory.entry.kind != "knowledge"]


def _reach(memories: Sequence[Item]) -> Iterator[str]:
    if any(memory.is_shared_by_us for memory in memories):
        yield "What you shared is withdrawn from every member's recall. Its text stays on their disks, and on yours."
    if any(memory.team and not memory.is_shared_by_us for memory in memories):
        yield "A teammate's fact is hidden on this machine only, and cannot be erased. Its author can withdraw it."


def _review(caller: Caller) -> Review:
    # Here, so that the other verbs start without the index and the masker.
    from ..store.review import Review  # pylint: disable=import-outside-toplevel

    return Review(caller.memory())


def _listing(review: Review, memories: Sequence[Item], limit: int, otherwise: str) -> Answer:
    shown, has_more = memories[:limit], len(memories) > limit
    lines = list(_lines(shown)) or ([] if review.caveats else [f"Nothing in memory {otherwise}."])
    lines += [f"These are the first {limit}. --limit shows more."] if has_more else []
    data = {"items": list(map(_as_json, shown)), "more": has_more, "warnings": review.caveats}
    return Answer([*lines, *review.caveats], data, is_well=bool(shown) or not review.caveats)


def _lines(memories: Sequence[Item]) -> Iterator[str]:
    for memory in memories:
        yield _heading(memory)
        yield from [f"  {memory.text}"] if memory.is_fact else [f"  you: {memory.text}", f"  agent: {memory.reply}"]
        yield from [f"  work: {memory.work}"] if memory.work else []


def _heading(memory: Item) -> str:
    entry = memory.entry
    agent = "/".join(filter(None, entry.origin[1:]))
    about = _of_team(memory) if memory.team else [entry.kind, agent, entry.origin.project]
    if entry.kind == "knowledge":
        about += [entry.subject, entry.predicate, *entry.details["projects"]]
    return "  ".join(filter(None, [entry.id, entry.day, *about, "undone" * entry.is_undone]))


def _of_team(memory: Item) -> list[str]:
    name = memory.team.get("unverified_name")
    author = memory.team["author"] + (f", which calls itself {name}" if name else "")
    return ["team fact", memory.team["team"], f"by {'you' if memory.is_shared_by_us else author}"]


def _as_json(memory: Item) -> Json:
    entry = memory.entry
    texts = (
        {"text": entry.text}
        if memory.is_fact
        else {"session": entry.session, "prompt": entry.text, "reply": entry.reply}
    )
    done = {key: value for key, value in entry.details.items() if key in ("work", "undone")}
    if entry.kind == "knowledge":
        done = {"file": entry.subject, "pinned": bool(entry.predicate), **entry.details}
    origin = {name: value or None for name, value in entry.origin._asdict().items()}
    return {"id": entry.id, "kind": entry.kind, "date": entry.date or None, **origin, **memory.team, **texts, **done}


def _count(memories: Sequence[Item]) -> str:
    facts = sum(memory.is_fact for memory in memories)
    counts = {"fact": facts, "turn": len(memories) - facts}
    return " and ".join(counted(count, name) for name, count in counts.items() if count)


def _takes_limit_and_filters(parser: ArgumentParser) -> None:
    filters.declare(parser)
    parser.add_argument(
        "--limit", type=filters.positive, default=_USUAL_LIMIT, metavar="N", help="show N (default: %(default)s)"
    )


def _takes_what_to_list(parser: ArgumentParser) -> None:
    parser.add_argument("--hidden", action="store_true", help=f"only {_HIDDEN}")
    _takes_limit_and_filters(parser)


def _takes_words(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="WORDS")
    _takes_limit_and_filters(parser)


def _takes_what_to_forget(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="as `search` and `list` show it")
    parser.add_argument(
        "--matching", nargs="+", metavar="WORDS", help="every fact and turn that has all of these words"
    )
    parser.add_argument("--hidden", action="store_true", help=f"all {_HIDDEN}")
    parser.add_argument("--yes", action="store_true", help="do not ask first")


def _takes_a_fact(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="TEXT", help=f"the fact, or {PIPE} to read it from a pipe")
    parser.add_argument("--everywhere", action="store_true", help="for every project, and not only this repository")


def _takes_id(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="of a fact or turn, as `search` and `list` show it, or of a session")


VERBS = [
    Verb("add", "Save a fact for every agent, with secrets masked.", _add, _takes_a_fact),
    Verb("show", "Print a whole fact, turn or session.", _show, _takes_id, reads=True),
    Verb("search", "Find facts and turns, of every project and agent.", _search, _takes_words, reads=True),
    Verb("list", "Show the newest facts and turns.", _list, _takes_what_to_list, reads=True),
    Verb("forget", "Delete facts or turns for good. It shows them, and asks first.", _forget, _takes_what_to_forget),
]
