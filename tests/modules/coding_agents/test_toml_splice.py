"""The standard library's parser is the judge, which the machines may lack."""

import tomllib

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from plugins.module_utils._setup.json_splice import DocumentError
from plugins.module_utils._setup.toml_splice import TomlDocument, with_table, without_table

OURS, VALUES = ("s", "ours"), {"command": 'say "\\ \x7f\xe9\U0001f600\n', "args": ["-c", "'"]}
EXAMPLES = settings(derandomize=True, max_examples=300, deadline=None, database=None)

KEYS = st.lists(st.sampled_from(["a", "b", "s", '"s"', "'s.ours'", '"\\u0061"', '""']), min_size=1, max_size=3)
PATHS = st.builds(str.join, st.sampled_from([".", " . "]), KEYS)
LITERALS = st.sampled_from(
    [
        *("1_000", "-1e3", "nan", "true", "0xff", "1979-05-27 07:32:00Z", "'C:\\x'", '"# \\"\\t"', "{}", "{ a.b = 1 }"),
        *('"""\n[s.ours]\ncommand = "x"\\\n  """""', "'''\n\n[s.ours]''''", '[ # ]\n  ["s"],\n  [[1]],\n]'),
    ]
)
LINES = st.one_of(
    st.builds("{} = {}".format, PATHS, LITERALS),
    st.builds(str.format, st.sampled_from(["[{}]", "  [ {} ] # it", "[[{}]]"]), PATHS),
    st.sampled_from(["", " ", "# [s.ours]"]),
)
TEXTS = st.builds(
    lambda lines, end, line_end: ("\n".join(lines) + end).replace("\n", line_end),
    st.lists(LINES, max_size=6),
    st.sampled_from(["", "\n"]),
    st.sampled_from(["\n", "\r\n"]),
)


def outline(value):
    """Less the floats, which we never evaluate."""
    if isinstance(value, dict):
        return {key: outline(one) for key, one in value.items()}
    return (
        list(map(outline, value))
        if isinstance(value, list)
        else value
        if not isinstance(value, bytes | float)
        else None
    )


def judged(text):
    try:
        return outline(tomllib.loads(text))
    except tomllib.TOMLDecodeError:
        return None


@EXAMPLES
@given(TEXTS)
def test_we_read_and_refuse_what_tomllib_does(text):
    try:
        value = outline(TomlDocument.parse(text).value)
    except DocumentError:
        value = None
    assert value == judged(text)


@EXAMPLES
@given(TEXTS)
def test_a_table_is_added_rightly_and_comes_out_exactly_or_cannot_be_added_at_all(text):
    before = judged(text)
    assume(before is not None)
    if not isinstance(before.get("s", {}), dict) or judged(f"{text}\n[s.ours]") is None:
        with pytest.raises(DocumentError, match=r"\[s.NAME\]"):
            with_table(text, OURS, VALUES)
        return
    edited = with_table(text, OURS, VALUES)
    assert judged(edited) == {**before, "s": {**before.get("s", {}), "ours": VALUES}}
    assert edited.startswith(text)
    assert with_table(edited, OURS, VALUES) == edited
    assert without_table(edited, OURS) == text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[s.ours] # c\nk = 1 # d\nmine = 2\n", '[s.ours] # c\nk = "v" # d\nmine = 2\n'),
        ("[s.ours]\r\nmine = 2\r\n[t]", '[s.ours]\r\nk = "v"\r\nmine = 2\r\n[t]'),
        ("[s.ours.tools]\n", '[s.ours.tools]\n\n[s.ours]\nk = "v"\n'),
        ("s = { ours = { k = 'v' } }", "s = { ours = { k = 'v' } }"),
        ("\ufeff", '\ufeff[s.ours]\nk = "v"\n'),
        ('t = {\n a = "\\e", # TOML 1.1\n}\n', 't = {\n a = "\\e", # TOML 1.1\n}\n\n[s.ours]\nk = "v"\n'),
    ],
)
def test_only_our_values_are_set(before, after):
    assert with_table(before, OURS, {"k": "v"}) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a = 1\n\n[s.ours]\nk = 1\n\n# theirs\n[t]\n\n[s.ours.tools.x]\nok = 1\n", "a = 1\n\n# theirs\n[t]\n"),
        ("[s.ours]\nk = 1\n\n[s.ours.env]\nk = 1\n", ""),
        ("[s]\nours = { k = 1 }\nother.k = 2\n", "[s]\nother.k = 2\n"),
    ],
)
def test_the_table_goes_with_all_that_is_below_it(before, after):
    assert without_table(before, OURS) == after


def test_a_table_inside_an_inline_one_is_not_taken_for_removed():
    with pytest.raises(DocumentError, match="line 2"):
        without_table("a = 1\ns = { ours = {} }", OURS)
