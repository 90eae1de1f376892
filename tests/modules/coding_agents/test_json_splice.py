import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._setup import jsonc_splice
from plugins.module_utils._setup.json_splice import empty_containers, with_member, without_member

NAMES = st.sampled_from(["a", "b", '"\xe9'])
SPACE = st.sampled_from(["", " ", "\n  ", "\r\n\t", "\n"])
SCALARS = st.sampled_from(["1e3", "null", "-0.0", '"}\\", \\u00e9"', "12345678901234567890123"])


@st.composite
def spelled(draw, values, *, is_object):
    def padded(text):
        return draw(SPACE) + text + draw(SPACE)

    members = draw(st.dictionaries(NAMES, values))
    parts = [(padded(json.dumps(key)) + ":") * is_object + padded(value) for key, value in members.items()]
    return ("{%s}" if is_object else "[%s]") % (",".join(parts) or draw(SPACE))


VALUES = st.recursive(
    SCALARS, lambda inner: spelled(inner, is_object=True) | spelled(inner, is_object=False), max_leaves=8
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(spelled(VALUES, is_object=True), st.data())
def test_anything_added_anywhere_parses_and_comes_out_exactly(text, data):
    expected = inner = json.loads(text)
    keys = []
    while True:
        ways = [
            key
            for key in (inner if isinstance(inner, dict) else range(len(inner)))
            if isinstance(inner[key], dict | list)
        ]
        if not ways or data.draw(st.booleans()):
            break
        keys.append(data.draw(st.sampled_from(ways)))
        inner = inner[keys[-1]]
    value = {"x": ["\xe9\n", 1]}
    deeper, nested = data.draw(st.sampled_from([([], value), (["k", 0], {"k": [value]})]))
    if isinstance(inner, dict):
        keys, inner["new"] = [*keys, "new", *deeper], nested
    else:
        keys += [len(inner), *deeper]
        inner.append(nested)

    edited = with_member(text, keys, value)

    assert json.loads(edited) == expected
    assert without_member(edited, keys, empty_containers(text, [keys])) == text


@pytest.mark.parametrize("layout", [{"indent": 2}, {"indent": "\t"}, {}, {"separators": (",", ":")}], ids=str)
@pytest.mark.parametrize("hooks", [{}, {"Stop": []}, {"Stop": [1]}, {"Other": [1]}], ids=str)
def test_what_is_added_looks_as_if_the_files_own_writer_had_added_it(layout, hooks):
    stop, value = hooks.get("Stop", []), {"a": [{"b": 1, "c": 2}]}
    edited = with_member(json.dumps({"hooks": hooks}, **layout), ["hooks", "Stop", len(stop)], value)
    assert edited == json.dumps({"hooks": {**hooks, "Stop": [*stop, value]}}, **layout)


@pytest.mark.parametrize("damaged", ["[]", '{"x": 1}', None, 3])
def test_a_damaged_record_puts_nothing_into_the_file(damaged):
    assert without_member('{"a": {"b": 1}}', ["a", "b"], {"/a": damaged}) == '{"a": {}}'


GAPS = st.sampled_from(["", " ", "\r\n\t", '// "}, x\n', " /* ,} */ ", "\n  // mine\r\n"])


@st.composite
def commented(draw, names, values):
    parts = [
        f'{draw(GAPS)}"{name}"{draw(GAPS)}:{draw(GAPS)}{draw(values)}{draw(GAPS)}'
        for name in draw(st.lists(st.sampled_from(names), unique=True))
    ]
    return "{" + ",".join(parts) + "," * (bool(parts) and draw(st.booleans())) + draw(GAPS) + "}"


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(GAPS, commented(["servers", "other"], commented(["a", "//"], SCALARS)))
def test_comments_and_trailing_commas_stay_where_they_are(gap, text):
    text, keys = gap + text, ["servers", "ours"]
    expected = json.loads(jsonc_splice.strict(text))
    expected.setdefault("servers", {})["ours"] = {"x": 1}
    edited = jsonc_splice.with_member(text, keys, {"x": 1})
    assert json.loads(jsonc_splice.strict(edited)) == expected
    assert jsonc_splice.without_member(edited, keys, empty_containers(jsonc_splice.strict(text), [keys])) == text
