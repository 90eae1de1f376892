"""Made-up turns of about 1.5 kB, with the vocabulary of real technical writing: that of Python's own library."""

from __future__ import annotations

import random
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from benchmarks.recall_distractors import distractors

PROMPT_LENGTH, REPLY_LENGTH = 250, 1250


def paragraphs() -> list[list[str]]:
    """Of each module, its docstrings, comments and code."""
    library = Path(sysconfig.get_path("stdlib"))
    packages = ("asyncio", "concurrent", "email", "http", "importlib", "logging", "multiprocessing", "unittest", "xml")
    files = [*library.glob("*.py"), *(path for name in packages for path in (library / name).glob("*.py"))]
    texts = (re.split(r"\n\s*\n", path.read_text()) for path in sorted(files))
    modules = ([" ".join(part.split()) for part in text if len(part) > 80] for text in texts)
    return [module for module in modules if len(module) >= 20]


def turns(count: int) -> Iterator[tuple[str, str, str]]:
    """(session, prompt, reply). A session of 20 turns stays with one module, and each side names a service of ours."""
    chance, modules, remarks = random.Random(2), paragraphs(), distractors(5000)

    def text(module: list[str], length: int) -> str:
        said = f"{chance.choice(remarks)} See {chance.getrandbits(28):07x}."
        while len(said) < length:
            said += f" {chance.choice(module)}"
        return said[:length].rpartition(" ")[0]

    for number in range(count):
        if number % 20 == 0:
            module = chance.choice(modules)
        yield f"session-{number // 20}", text(module, PROMPT_LENGTH), text(module, REPLY_LENGTH)
