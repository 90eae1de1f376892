"""A turn's work and fixes, as `show` prints them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..shared.text import Json

if TYPE_CHECKING:
    from ..store.fixes import Fix


def lines_of(work: Json, fixes: Sequence[Fix]) -> Iterator[str]:
    yield from [f"branch: {work['branch']}"] if "branch" in work else []
    for step in work.get("steps", ()):
        yield _line_of(step)
        yield from (f"  {line}" for line in step.get("error", "").splitlines())
    yield from [f"{work['leftOut']} steps were left out."] if "leftOut" in work else []
    for fix in fixes:
        yield f"fix for: {fix.signature}"
        yield from [f"  {fix.left_out} earlier steps, and then:"] if fix.left_out else []
        yield from (f"  {_line_of(step)}" for step in (*fix.between, fix.succeeded))


def as_json(fixes: Sequence[Fix]) -> Json:
    shown = [{name: part for name, part in fix._asdict().items() if name != "turns"} for fix in fixes]
    return {"fixes": shown} if fixes else {}


def _line_of(step: Json) -> str:
    if "changed" in step:
        return f"changed: {step['changed']}"
    return (
        f"ran: {step['command']}  ({'its end was not seen' if step['exit'] is None else 'exit ' + str(step['exit'])})"
    )
