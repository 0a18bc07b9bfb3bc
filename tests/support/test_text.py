from farcheck.support.text import escape, fenced, printable


def test_control_characters_are_spelt_out():
    assert printable("δ\x1b[2J\n\u202e") == r"δ\x1b[2J\n\u202e"


def test_markup_stays_text():
    assert escape("<b>a|b</b> [x](y) $z$") == r"\<b\>a\|b\</b\> \[x\](y) \$z\$"


def test_a_fence_outlasts_the_backticks_inside_it():
    assert fenced("```\n# title", "text") == "````text\n```\n# title\n````"
