"""A fix as the text of a team's fact, which the developer reads before it is shared."""

from __future__ import annotations

import re

from ...shared.text import Json

_FORM = r"Fix for: (.+)\nIn: (.+)\nFailed: (.*)\n((?:Step: .*\n)*)Then worked: (.*)"


def text_of_fix(project: str, fix: Json) -> str:
    """`fix` is as recall shows it."""
    parts = [("Fix for", fix["error"]), ("In", project), ("Failed", fix["failed"])]
    parts += [*(("Step", step) for step in fix["mended_by"]), ("Then worked", fix["then_worked"])]
    return "\n".join(f"{label}: {'; '.join(value.splitlines())}" for label, value in parts)


def fix_in_text(text: str) -> tuple[str, Json] | None:
    """With its project."""
    if not (found := re.fullmatch(_FORM, text)):
        return None
    error, project, failed, steps, worked = found.groups()
    mended_by = [step.removeprefix("Step: ") for step in steps.split("\n")[:-1]]
    return project, {"error": error, "failed": failed, "mended_by": mended_by, "then_worked": worked}
