import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz import fuzz

from plantrack.core.base.similarity import ratio, similarity

TEXTS = st.text("ab cé缓存😀", max_size=150)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(TEXTS, TEXTS)
def test_ratio_is_that_of_rapidfuzz(first, second):
    assert ratio(first, second) == pytest.approx(fuzz.ratio(first, second) / 100)


def test_case_spacing_and_encoding_make_no_difference():
    assert similarity("Cache  PÉRIMÉ", "cache pe\u0301rime\u0301") == 1
