import pytest

import farcheck as fc
from farcheck.commands.prove.files import load_claim, read_toml
from farcheck.proof.syntax.statements import statement_of

# Files of this form must open in every later release.
SCHEMA_1 = """\
schema = 1
title = "Squares"
source = "Appendix A"
assume = ["x > 1"]
claim = "y ≥ x"
steps = ["y = x*x", { step = "≥ x", note = "as x > 1" }]

[define]
y = "x^2"
"""


def write(folder, content, encoding="utf-8"):
    path = folder / "squares.toml"
    path.write_bytes(content.encode(encoding))
    return path


def test_schema_1(tmp_path):
    answer = fc.prove(write(tmp_path, SCHEMA_1))
    assert answer
    assert [step.note for step in answer.steps] == ["", "as x > 1"]
    assert (answer.result.claim.id, answer.result.claim.source) == ("squares", "Appendix A")


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (SCHEMA_1.replace("\n", "\r\n"), "utf-8-sig"),
        (SCHEMA_1.replace("\n", "\r"), "utf-8"),
        (SCHEMA_1, "utf-16"),
        (f"```toml\n{SCHEMA_1}```\n".replace(" ", "\xa0"), "utf-8"),
        ('assume = "x > 1"\nsteps = """\n  y = x*x\n\n    >= x  # as x > 1\n"""\ndefine.y = "x**2"', "utf-8"),
    ],
)
def test_other_ways_to_write_and_save_it(tmp_path, content, encoding):
    expected = statement_of(read_toml(write(tmp_path, SCHEMA_1)).claim)
    claim = read_toml(write(tmp_path, content, encoding)).claim
    assert statement_of(claim) == expected
    assert claim.proof[0].links[1].note == "as x > 1"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("schema = 2\nclaim = 'x > 0'", "upgrade"),
        ("claim = x > 0", "line 1"),
        ("assumptions = ['x > 0']\nclaim = 'x > 0'", "did you mean 'assume'"),
        ("claim = 'y > 0'\n[define]\ny = 'x'\nassume = 'x'", "move it above"),
        ("claim = 'y > 0'\ndefine.y = 0.1", "in quotes"),
        ("claim = 'x > 0'\ndefine = ['y = 1']", "table"),
        ("steps = ['x < y', 'z < w']", "state the claim"),
        ("title = 'nothing'", "state the claim"),
        ("steps = ['x < y', '< 2y']", "step 2"),
        ("steps = ['x < y', '> z']", "one way"),
        ("steps = " + "[" * 5000, "nested"),
        ("#" * 300_000, "limit of 200,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, words):
    with pytest.raises(fc.InputError, match=rf"(?s)squares\.toml.*{words}"):
        fc.prove(write(tmp_path, content))


def test_an_encoding_is_not_guessed(tmp_path):
    with pytest.raises(fc.InputError, match="UTF-8"):
        fc.prove(write(tmp_path, "claim = 'x² >= 0'", "cp1252"))


def test_a_python_file_must_name_one_claim(tmp_path):
    path = tmp_path / "lemmas.py"
    head = (
        "from sympy.abc import x\nfrom farcheck.theorems.language import Claim\na = Claim('a', goal=x > 0)\n"
    )
    path.write_text(head, encoding="utf-8")
    assert load_claim(str(path)).id == "a"
    path.write_text(head + "b = Claim('b', goal=x < 0)", encoding="utf-8")
    assert load_claim(f"{path}:b").id == "b"
    with pytest.raises(fc.InputError, match="'a', 'b'"):
        load_claim(str(path))
    with pytest.raises(fc.InputError, match="not a Claim"):
        load_claim(f"{path}:x")
