import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plantrack.install.jsontext import parse, rewrite

VALUES = st.recursive(
    st.none() | st.integers(2, 9) | st.text('a"é]', max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(OBJECTS, OBJECTS, st.sampled_from([None, 2, "\t"]))
def test_a_rewritten_file_holds_the_new_value(before, after, indent):
    assert json.loads(rewrite(json.dumps(before, indent=indent), after)) == after


@pytest.mark.parametrize(
    "text",
    [
        '{"a":[1,2],"b":1.50}',
        '\ufeff{\r\n\t"a" : [ "\\u00e9" ] ,\r\n\t"b": {"c": 1e3}\r\n}\r\n',
        '{\n    "a": [],\n\n    "b": null\n}\n',
    ],
)
def test_adding_and_removing_leaves_the_users_layout(text):
    value = parse(text, "settings.json")

    grown = rewrite(text, {**value, "a": [*value["a"], {"x": 1}], "new": {"y": [2]}})

    assert rewrite(grown, value) == text
