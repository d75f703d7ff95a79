import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plantrack.core.base.errors import PlanTrackError
from plantrack.install.marked import INSTRUCTIONS, RULES, with_import, without_import

LINES = st.lists(st.sampled_from(["", "a", " ", "see `<!-- plantrack:rules -->`"]), max_size=5)


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from(["", "\ufeff"]), LINES, st.sampled_from(["\n", "\r\n"]))
def test_putting_sections_and_dropping_them_gives_the_original_back(bom, lines, eol):
    text = bom + eol.join(lines)

    both = INSTRUCTIONS.put(RULES.put(RULES.put(text, "old"), "- one\n- two"), "hello")

    assert (RULES.body(both), INSTRUCTIONS.body(both)) == ("- one\n- two", "hello")
    assert RULES.drop(INSTRUCTIONS.drop(both)) == text
    assert INSTRUCTIONS.drop(RULES.drop(both)) == text


def test_a_section_takes_the_files_line_ending():
    assert RULES.put("a\r\n", "b") == f"a\r\n\r\n{RULES.start}\r\nb\r\n{RULES.end}\r\n"


def test_a_section_that_lost_its_end_is_refused_and_no_text_is_eaten():
    with pytest.raises(PlanTrackError, match="has no matching"):
        RULES.put(f"{RULES.start}\nmine\n{RULES.start}\nx\n{RULES.end}\n", "new")


def test_an_import_that_the_user_wrote_is_neither_doubled_nor_removed():
    assert without_import(with_import("See @AGENTS.md\n")) == with_import("See @AGENTS.md\n")
    assert INSTRUCTIONS.body(with_import("Not `@AGENTS.md`\n")) == "@AGENTS.md"


def test_a_formatters_blank_lines_are_no_reason_to_rewrite_a_section():
    formatted = f"{RULES.start}\n\n- one\n\n{RULES.end}\n"

    assert RULES.put(formatted, "- one") == formatted
