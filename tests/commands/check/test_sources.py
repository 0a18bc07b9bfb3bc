"""Projects, macros, displays and Markdown are read as people write them, and bad input is refused."""

import pytest

import farcheck as fc
from farcheck.commands.check.run import read_paper


def places(found):
    return [(each.file, each.line, each.cause or each.source.replace(" ", "")) for each in found]


@pytest.mark.parametrize(
    "display",
    [
        "\\[ a \\le b\n = c \\]",
        "$$ a \\le b\n = c. $$",
        "\\begin{equation*} a \\le b\n = c, \\end{equation*}",
        "\\begin{align} a &\\le b \\label{x} \\\\[2pt]\n &= c && \\text{(by (1), as $a = 0$)} \\end{align}",
        "\\begin{eqnarray} a &\\le& b \\nonumber \\\\\n &=& c \\end{eqnarray}",
        "\\begin{alignat}{2} a &\\le b &\\quad& \\text{since } a < 0 \\\\\n &= c \\tag{$*$} \\end{alignat}",
        "\\begin{multline} a \\le b \\\\\n = c \\end{multline}",
        "\\[ \\begin{aligned}[t] a &\\le b \\\\\n &= c \\end{aligned} \\]",
        "\\newcommand{\\al}[1]{\\begin{align}#1\\end{align}} \\al{a &\\le b \\\\\n &= c}",
        "\\newenvironment{eq}{\\begin{equation}}{\\end{equation}} \\begin{eq} a \\le b\n = c \\end{eq}",
    ],
)
def test_each_kind_of_display_gives_the_same_steps(questions, display):
    assert places(questions(display)) == [("paper.tex", 1, r"a\leb"), ("paper.tex", 2, "b=c")]


def test_a_side_goes_on_over_rows_only_where_that_is_sure(questions):
    rows = r"a &= \left( b \right. \\ &\quad \left. + c \right) \\ &\quad - d"
    (step,) = questions(rf"\begin{{align}} {rows} \end{{align}}")
    assert step.source.replace(" ", "") == "a=(b+c)-d"
    assert questions(r"\begin{align} a &= b \\ &\quad c \end{align}")[0].goal is None


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        (r"\newcommand*\m[1]{|#1|}", r"\m x"),
        (r"\newcommand{\m}[2][x]{|#1#2|}", r"\m{}"),
        (r"\newcommand{\m}{y} \renewcommand{\m}{|x|} \providecommand{\m}{z}", r"\m"),
        (r"\def\m#1#2{#2#1#2}", r"\m x|"),
        (r"\def\n{|x|} \let\m=\n \def\n{y}", r"\m"),
        (r"\let\old\vert \renewcommand{\vert}{\old x \old}", r"\vert"),
        (r"\DeclarePairedDelimiter\m{|}{|}", r"\m*{x}"),
        (r"\DeclarePairedDelimiter\m{\lvert}{\rvert}", r"\m[\big]{x}"),
    ],
)
def test_each_kind_of_macro_is_expanded(questions, definition, use):
    assert questions(rf"{definition} \[ {use} \ge 0 \]")[0].goal == questions(r"\[ |x| \ge 0 \]")[0].goal


@pytest.mark.parametrize(
    "definition",
    [
        r"\def\m(#1){#1}",
        r"\newcommand{\m}{\ifdraft 1 \else 2 \fi}",
        r"\ifx \newcommand{\m}{1} \else \newcommand{\m}{2} \fi",
    ],
)
def test_a_macro_that_cannot_be_followed_leaves_only_its_step_unread(questions, definition):
    first, second = questions(rf"{definition} \[ \m(x) \ge 0 \] \[ x \ge 0 \]")
    assert r"the macro \m" in first.cause
    assert second.goal is not None


def test_a_project_is_read_whole_and_a_chapter_with_its_macros(questions, tmp_path):
    main = "\\documentclass{book}\\usepackage{amsmath,mine}\\begin{document}"
    main += "\\input{one}\\include{two}\\input gone"
    files = {"mine_sty": r"\newcommand{\m}{a}", "one_tex": "\n\\[ \\m < 1 \\]", "two_tex": r"\[ \m < 2 \]"}
    assert places(questions(main, **files)) == [("one.tex", 2, "a<1"), ("two.tex", 1, "a<2")]
    assert "there is no file gone" in read_paper(tmp_path / "paper.tex")[1][0]
    assert places(read_paper(tmp_path / "two.tex")[0][0].questions) == [("two.tex", 1, "a<2")]


def test_markdown_has_the_same_steps(questions):
    text = "# 100% of it_{\n\nIt costs $5, or `$$a$$`.\n```\n$$ b < 1 $$\n```\n"
    text += "$$\nc < 1\n$$\n```math\nd < 1\n```\n"
    text += "<!-- farcheck: skip -->\n$$ e < 1 $$\n"
    expected = [("a.md", 8, "c<1"), ("a.md", 11, "d<1"), ("a.md", 14, "a comment that skips it")]
    assert places(questions(text, "a.md")) == expected


def test_line_ends_and_a_byte_order_mark_change_nothing(paper):
    text, path = "Let $a > 0$. % caf\xe9\n\n\\[ a\n< 1 \\]\n", paper("x")
    for content in (text.encode("utf-8-sig"), text.replace("\n", "\r\n").encode("latin-1")):
        path.write_bytes(content)
        (step,) = read_paper(path)[0][0].questions
        assert (step.line, step.hypotheses) == (4, [])


def test_a_broken_display_does_not_stop_the_rest(questions):
    found = questions("\\[ \\frac{a \\le 1 \\]\n\n\\[ a \\le 1\n\n$ b\n\n\\[ a \\le 2 \\]")
    assert [each.goal is not None for each in found] == [False, False, True]


@pytest.mark.parametrize(
    ("text", "others", "complaint"),
    [
        (r"\def\a{\b}\def\b{\a} \a", {}, r"paper.tex:1: \\a expands to more than the limit"),
        (r"\def\a#1{\a{#1#1}} \a x", {}, "may be recursive"),
        (r"\def\a{\input{b}\a} \a", {"b_tex": "x"}, "limit of"),
        (r"\def\a{\edef\b{\a}} \a", {}, "limit of|too deeply"),
        (r"\input{b}", {"b_tex": r"\input{paper}"}, "b.tex:1: paper.tex includes itself"),
        (r"\input{../other}", {}, "outside the project's folder"),
        ("x" * 2_000_001, {}, "limit of 2,000,000 bytes"),
        ("$x$ " * 4001, {}, "limit of 4,000 formulas"),
        ("% farcheck: asume x > 0", {}, "paper.tex:1: cannot read this comment"),
        ("% farcheck: assume x: vektor", {}, "paper.tex:1: cannot read this comment"),
        ("\0x", {}, "UTF-8"),
        ("", {}, "empty"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_refused_with_its_cause(paper, text, others, complaint):
    with pytest.raises(fc.InputError, match=complaint):
        fc.check(paper(text, **others))


def test_a_link_may_not_lead_out_of_the_folder(paper, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("other") / "x.tex").write_text("x")
    path = paper(r"\input{link}")
    (path.parent / "link.tex").symlink_to(outside)
    with pytest.raises(fc.InputError, match="outside"):
        fc.check(path)
