import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._setup.json_splice import DocumentError, with_member

KEYS = st.sampled_from(["a", "b", '"\xe9'])
VALUES = st.recursive(st.none() | st.integers() | st.text('}",: a'), lambda inner: st.dictionaries(KEYS, inner))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('\ufeff{ "a" :{"b":\t1e3 } ,"c":1.0}', '\ufeff{ "a" :{"b":\tfalse } ,"c":1.0}'),
        ('{\r\n\t"a": {\r\n\t\t"x": 1\r\n\t}\r\n}', '{\r\n\t"a": {\r\n\t\t"x": 1,\r\n\t\t"b": false\r\n\t}\r\n}'),
        ('{"x":{"a":{"b":1}}}', '{"x":{"a":{"b":1}},"a":{"b":false}}'),
        ('{"\\u0061": {}}', '{"\\u0061": {"b": false}}'),
    ],
)
def test_only_the_member_changes(before, after):
    assert with_member(before, ["a", "b"], False) == after


@pytest.mark.parametrize(
    ("text", "cause"), [('{"a": {}, "a": {}}', "twice"), ('{"a": []}', "not an object"), ("", "no")]
)
def test_an_unclear_place_is_refused(text, cause):
    with pytest.raises(DocumentError, match=cause):
        with_member(text, ["a", "b"], False)


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.dictionaries(KEYS, VALUES), KEYS, VALUES, st.sampled_from([None, 2, "\t"]))
def test_any_member_of_any_object(document, key, value, indent):
    assert json.loads(with_member(json.dumps(document, indent=indent), [key], value)) == {**document, key: value}
