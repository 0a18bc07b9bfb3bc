import json
import re
import sys

import pytest
from click.testing import CliRunner

from farcheck.cli import commands
from farcheck.commands.verify import run
from farcheck.theorems import catalog

pytestmark = pytest.mark.xdist_group("proofs")

WIDE_KERNEL = """
import farcheck

Laplace = farcheck.Laplace


def DynamicTempering(laplace, lengthscale):
    return farcheck.DynamicTempering(laplace, 2 * lengthscale)


class ours:
    Laplace, DynamicTempering = staticmethod(Laplace), staticmethod(DynamicTempering)
"""


def farcheck(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def in_process(monkeypatch):
    """Without workers, which each take seconds to start."""
    monkeypatch.setattr(
        run, "run_jobs", lambda _, *lanes, shared: {k: job() for lane in lanes for k, job in lane.items()}
    )


def test_a_claim_is_proved_checked_and_reported_beside_a_users_own_modules(tmp_path, capsys):
    for name in ("impl", "theorems"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')", encoding="utf-8")
    done = farcheck("verify", "dpt.near-data", "--examples", 6)
    assert done.exit_code == 0, done.output
    report = tmp_path / "reports/verification"
    record = json.loads((report / "results.json").read_text(encoding="utf-8"))
    claims = [(each["id"], each["verdict"], each["numeric"]["failures"]) for each in record["claims"]]
    assert claims == [("dpt.near-data", "refuted", 1), ("dpt.near-data.repaired", "proved", 0)]
    assert (record["schema"], record["claims"][1]["numeric"]["examples"]) == (1, 6)
    assert (report / "figures/dpt.near-data.png").read_bytes().startswith(b"\x89PNG")
    page = (report / "claims/dpt.near-data.md").read_text(encoding="utf-8")
    exec(re.search("```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "0.8477" in capsys.readouterr().out


def test_a_broken_specification_fails_the_run_and_comes_with_its_python(in_process, tmp_path, capsys):
    faulty = "farcheck.checks.faults:units-without-relu"
    done = farcheck("verify", "impl.inactive-units", "--implementation", faulty, "--out", "report")
    assert (done.exit_code, done.stderr.split(":")[1]) == (1, " impl.inactive-units")
    page = (tmp_path / "report/specifications.md").read_text(encoding="utf-8")
    exec(re.search("```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "'wide_feature': tensor(" in capsys.readouterr().out


def test_the_seed_decides_the_report(in_process, tmp_path):
    for folder, seed in [("a", 1), ("b", 1), ("c", 2)]:
        farcheck("verify", "probit.shrinks", "--examples", 8, "--seed", seed, "--out", folder)
    a, b, c = (contents(tmp_path / folder) for folder in "abc")
    page = next(name for name in a if name.stem == "probit.shrinks")
    assert a == b
    assert a[page] != c[page]


def test_a_selection_leaves_a_complete_report_alone(in_process, tmp_path):
    (tmp_path / "results.json").write_text('{"complete": true}', encoding="utf-8")
    assert farcheck("verify", "map.confidence", "--examples", 2, "--out", ".").exit_code == 0
    assert (tmp_path / "results.json").read_text(encoding="utf-8") == '{"complete": true}'
    assert (tmp_path / "selection/README.md").is_file()


def test_an_interrupted_run_leaves_the_last_report_whole(in_process, monkeypatch, tmp_path):
    def interrupt(*_, shared):
        raise KeyboardInterrupt

    farcheck("verify", "map.confidence", "--examples", 2)
    before = contents(tmp_path)
    monkeypatch.setattr(run, "run_jobs", interrupt)
    assert farcheck("verify", "map.confidence").exit_code == 130
    assert contents(tmp_path) == before != {}


def test_another_implementation_conforms_fails_or_is_skipped_claim_by_claim(in_process, tmp_path, capsys):
    (tmp_path / "my_*code*.py").write_text(WIDE_KERNEL, encoding="utf-8")
    ids = ["probit.shrinks", "dpt.t-bounds", "map.temperature"]
    done = farcheck("verify", *ids, "--examples", 8, "--implementation", "my_*code*.py:ours")
    assert done.exit_code == 1
    assert re.findall(r"^farcheck: ([\w.-]+)", done.stderr, re.MULTILINE) == ["dpt.t-bounds"]
    assert not (tmp_path / "reports/verification").exists()
    page = (tmp_path / "reports/implementation/README.md").read_text(encoding="utf-8")
    top, failed, conforming, skipped, _ = page.split("\n## ")
    assert top.startswith(r"# Conformance of my\_\*code\*.py:ours")
    assert "| 1 | 1 | 1 |" in top
    assert "[probit.shrinks]" in conforming
    assert re.search(r"it needs .*(MAP|TemperatureScaling).*\[map.temperature\]", skipped)
    exec(re.search("```python\n(.*?)```", failed, re.DOTALL)[1], {})
    assert "tensor(" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["verify", "dpt.theorm1"], "did you mean dpt.theorem1"),
        (["verify", "--examples", 0], "--examples"),
        (["verify", "--out", "."], "README.md was not written by farcheck"),
        (["verify", "--out", "README.md"], "cannot write"),
        (
            ["verify", "probit.shrinks", "--out", "new", "--implementation", "absent.py:x"],
            "no file absent.py",
        ),
        (["verify", "probit.shrinks", "--out", "new", "--implementation", "math:pi"], "offers nothing"),
        (["list", "nothing"], "there is no claim"),
        (["show", "\x1b[2J"], r"\x1b"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(in_process, tmp_path, arguments, words):
    (tmp_path / "README.md").write_text("mine", encoding="utf-8")
    done = farcheck(*arguments)
    assert (done.exit_code, words in done.stderr) == (2, True), done.output
    assert [(path.name, path.read_text(encoding="utf-8")) for path in tmp_path.iterdir()] == [
        ("README.md", "mine")
    ]


def test_list_has_a_line_for_each_claim():
    assert [line.split()[0] for line in farcheck("list").stdout.splitlines()] == [
        c.id for c in catalog.claims()
    ]
    assert re.match(
        r"dpt\.lemma1 +refuted \(edge\) +draft §4, Lemma 1", farcheck("list", "dpt.lemma1").stdout
    )


@pytest.mark.parametrize(
    ("id", "patterns"),
    [
        (
            "dpt.lemma1",
            [
                "^refuted, and the printed proof breaks at step 1",
                "fault +edge",
                "source +From the draft, §4, Lemma 1",
                r"\n +x = \[0\]\n",
                "printed 1 +refuted",
                "remark +Add the hypothesis",
                "proof 1 +proved",
            ],
        ),
        ("lemma.squeeze", ["^proved\n", "id +lemma.squeeze"]),
        ("fact.fatou", ["^taken on trust\n", "source +G. B. Folland"]),
    ],
)
def test_show_gives_the_verdict_with_its_grounds(id, patterns):
    shown = farcheck("show", id).stdout
    assert [pattern for pattern in patterns if not re.search(pattern, shown)] == []


def test_the_summary_says_that_a_check_failed_without_markup(in_process, tmp_path):
    (tmp_path / "wide.py").write_text(WIDE_KERNEL, encoding="utf-8")
    done = farcheck("verify", "dpt.t-bounds", "--examples", 8, "--implementation", "wide.py:ours")
    assert "on Torch: failed\n" in done.stdout
