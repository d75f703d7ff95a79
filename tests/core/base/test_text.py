from plantrack.core.base.text import one_line, printable


def test_terminal_escapes_are_removed():
    assert printable("a\x1b[31mb\x1b]0;title\x07c\x00\r\nd\u202e") == "abc\nd"


def test_one_line_is_cut_to_its_limit():
    assert one_line("été\n\tet  hiver", 8) == "été et…"
