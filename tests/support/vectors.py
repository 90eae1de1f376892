"""The cases in tests/vectors."""

import pytest

from tests.support.homes import ROOT, read_json


def cases_of(name):
    cases = read_json(ROOT / "tests" / "vectors" / f"{name}.json")["cases"]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


def joined(text):
    """A text may be a list of pieces, each a string or [string, times]."""
    return "".join(piece if isinstance(piece, str) else piece[0] * piece[1] for piece in text)
