import pytest

from farcheck.commands.check.judging import judge
from farcheck.commands.check.run import read_paper


@pytest.fixture
def paper(tmp_path):
    """Writes a main file, and any others by name."""

    def write(text, name="paper.tex", **others):
        for file, content in {name: text, **{key.replace("_", "."): x for key, x in others.items()}}.items():
            (tmp_path / file).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def questions(paper):
    return lambda *args, **others: [
        x for each in read_paper(paper(*args, **others))[0] for x in each.questions
    ]


@pytest.fixture
def steps(questions):
    """The verdicts on a paper's steps, found in this process."""
    return lambda *args, **others: [judge(each, 120) for each in questions(*args, **others)]
