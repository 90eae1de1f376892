"""Generated documents, with white space wherever JSON allows it."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.homes import Home, write
from tests.support.prime import run

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loaders_only")]

space = st.sampled_from(["", " ", "\t", "\n", "\n  ", "\r\n\t", " \n\n    "])
strings = st.builds(json.dumps, st.text(max_size=6), ensure_ascii=st.booleans())
scalars = strings | st.sampled_from(["null", "true", "1e3", "-0.0", "1E+999", '"\\ud83d"', '"extensions"', '"]},"'])


def padded(parts):
    return st.tuples(space, parts, space).map("".join)


def array(items):
    return st.tuples(st.lists(padded(items), max_size=3), space).map(lambda pair: f"[{','.join(pair[0]) or pair[1]}]")


def member(keys, values):
    return st.tuples(padded(keys), padded(values)).map(":".join)


def mapping(members):
    return st.tuples(members, space).map(lambda pair: f"{{{','.join(pair[0]) or pair[1]}}}")


values = st.recursive(
    scalars,
    lambda inner: array(inner) | mapping(st.lists(member(strings | st.just('"extensions"'), inner), max_size=2)),
    max_leaves=5,
)
ours = st.lists(member(st.just('"extensions"'), array(strings) | st.just("null")), max_size=1)
members = st.tuples(st.lists(member(strings, values), max_size=3), ours).flatmap(
    lambda pair: st.permutations([*pair[0], *pair[1]])
)


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(padded(mapping(members)))
def test_install_adds_one_item_and_removal_gives_the_bytes_back(document):
    with tempfile.TemporaryDirectory() as folder:
        home, before = Home(Path(folder)), json.loads(document)
        write(home.settings, document)
        run(home).succeeded()
        expected = {**before, "extensions": [*(before.get("extensions") or []), str(home.entry)]}
        assert json.loads(home.settings.read_bytes()) == expected
        run(home, state="absent").succeeded()
        assert home.settings.read_bytes() == document.encode()
