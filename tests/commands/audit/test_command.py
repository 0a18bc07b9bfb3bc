import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from click.testing import CliRunner

import farcheck as fc
from farcheck.cli import commands

ROOT = Path(__file__).parents[3]
USUAL = "net.py:build --weights weights.pt --train train.npz --val val.npz --out report"


def run(*extra, usual=USUAL):
    return CliRunner().invoke(commands, ["audit", *shlex.split(usual), *extra], catch_exceptions=False)


def record(folder="report"):
    return json.loads(Path(folder, "audit.json").read_text(encoding="utf-8"))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.slow
def test_the_example_in_the_docs(tmp_path, monkeypatch, request):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    training, auditing = blocks(ROOT / "docs/audit.md", "sh")[0].replace("\\\n", "").splitlines()
    with torch.random.fork_rng():
        runpy.run_path(training.removeprefix("python "), run_name="__main__")
    assert run(usual=auditing.removeprefix("farcheck audit ")).exit_code == 0

    fresh, committed = record("reports/audit-digits"), record(ROOT / "reports/audit-digits")
    plain, tempered = fresh["methods"]["map"], fresh["methods"]["tempered"]
    assert plain["accuracy"] > 0.96
    assert tempered["nll"] <= 1.1 * plain["nll"]
    assert tempered["far_confidence"]["worst"] <= 0.135
    assert plain["far_confidence"]["worst"] == 1
    for name, method in fresh["methods"].items():
        assert method["verdict"] == committed["methods"][name]["verdict"]
    for record_of_run in (fresh, committed):
        verdicts = {name: each["verdict"] for name, each in record_of_run["outliers"].items()}
        assert verdicts == {"noise": "detects", "unseen-digits": "no gain"}
    statuses = [{claim["id"]: claim["status"] for claim in each["claims"]} for each in (fresh, committed)]
    assert statuses[0].keys() == statuses[1].keys()
    assert (statuses[0]["far.multiclass"], "failed" in statuses[0].values()) == ("held", False)

    names = {}
    exec(blocks(Path("reports/audit-digits/README.md"), "python")[0], names)
    inputs = torch.tensor(np.load("build/digits/val.npz")["X"])
    inputs = torch.cat([inputs, 1.5 * inputs, 100 * inputs])
    classes, (top, index) = names["model"](inputs).argmax(1), names["predictor"].predict_proba(inputs).topk(2)
    untied = top[:, 0] > top[:, 1]
    assert torch.equal(names["predictor"].predict(inputs), classes)
    assert untied.sum() >= 361
    assert torch.equal(index[untied, 0], classes[untied])

    request.getfixturevalue("brief")
    exec(blocks(ROOT / "docs/audit.md", "python")[0], names)
    assert names["result"].certificate.radius == fresh["certificate"]["radius"]


def test_the_gate_fails_on_the_saved_predictor_and_still_writes_the_report(files, brief):
    assert run("--max-far-confidence", "0.51").exit_code == 0
    shutil.rmtree("report")
    failed = run("--max-far-confidence", "0.49")
    assert (failed.exit_code, "exceeds 0.49" in failed.stderr) == (1, True)
    assert record()["methods"]["tempered"]["far_confidence"]["worst"] == pytest.approx(0.5)
    assert run("--max-far-confidence", "nan").exit_code == 2


def test_the_gate_on_outliers_holds_every_set_to_it(files, brief, val):
    np.save("far.npy", val[0] + 9)
    np.save("near.npy", val[0] + 0.01)
    assert run("--ood", "far.npy", "--min-auroc", "0.9").exit_code == 0
    failed = run("--ood", "<i>like</i>|\x1b=near.npy", "--ood", "far.npy", "--min-auroc", "0.9")
    assert (failed.exit_code, failed.stderr.count("is below 0.9")) == (1, 1)
    assert ("on <i>like</i>|\\x1b, 0." in failed.stderr, "\x1b" in failed.output) == (True, False)
    assert list(record()["outliers"]) == ["<i>like</i>|\x1b", "far"]
    assert "<i>" not in Path("report/README.md").read_text(encoding="utf-8")
    assert run("--min-auroc", "0.9").exit_code == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--scales 1,2,3", "give one number for each column"),
        ("--scales range", "give auto, std, none"),
        ("--lengthscale 0", "lengthscale must be positive"),
        ("--lengthscale 1 --max-nll 1", "only one of the two"),
        ("--max-nll 0.001", "no length-scale keeps"),
        ("--encoding hex", "there is no encoding 'hex'"),
    ],
)
def test_a_bad_option_gets_exit_2(files, options, message):
    refused = run(*options.split())
    assert (refused.exit_code, message in refused.stderr, Path("report").exists()) == (2, True, False)


def test_the_saved_predictor_matches_a_frame_to_the_tables_columns(files, brief, model, train):
    frame = table(train, [0, 1]).rename(columns={"a": "index", "Größe": "label"})
    frame["index"] = frame["index"].round().abs().astype(int)
    frame.to_csv("train.csv")
    assert run(usual="net.py:build --weights weights.pt --train train.csv --out report").exit_code == 0
    predictor = fc.load("report/predictor.safetensors", model)
    expected = predictor.predict_proba(frame[["index", "b"]].to_numpy())
    assert torch.equal(predictor.predict_proba(frame.iloc[:, ::-1]), expected)


def table(data, names):
    return pd.DataFrame(data[0].double().numpy(), columns=["a", "b"]).assign(Größe=np.array(names)[data[1]])


def test_a_table_from_a_german_spreadsheet_gives_the_result_of_the_arrays(files, brief, train, val):
    run("--scales", "std")
    clean = record()
    names = ["<b>groß</b>", "klein|*"]
    content = "Messung;;;\r\n\r\n" + table(train, names).to_csv(sep=";", decimal=",", lineterminator="\r\n")
    Path("train [1].csv").write_bytes(content.encode("cp1252"))
    table(val, names).iloc[:, ::-1].to_csv("val.tsv", sep="\t", encoding="utf-8-sig")
    assert run("--train", "train [1].csv", "--val", "val.tsv", "--label", "größe").exit_code == 0
    assert (record()["methods"], record()["certificate"]) == (clean["methods"], clean["certificate"])
    page = Path("report/README.md").read_text(encoding="utf-8")
    assert r"\<b\>groß\</b\>, klein\|\*" in page
    assert "train [1]" not in page
    assert "in this order: a, b." in page


def test_text_labels_in_another_order_than_the_networks_are_not_misread(files, brief, train):
    table(train, ["zero", "one"]).to_csv("train.csv")
    usual = "net.py:build --weights weights.pt --train train.csv --label Größe --out report"
    refused = run(usual=usual)
    assert (refused.exit_code, "--classes 'zero,one'" in refused.stderr) == (2, True)
    assert run("--classes", "zero,one", usual=usual).exit_code == 0
    assert record()["methods"]["map"]["accuracy"] > 0.8


def save(name, **changes):
    return lambda: np.savez(name, **(dict(np.load(name)) | changes))


def cut(name, length):
    return lambda: Path(name).write_bytes(Path(name).read_bytes()[:length])


BAD = {
    "there is no file val.npz": lambda: Path("val.npz").unlink(),
    "there is no file net.py": lambda: Path("net.py").unlink(),
    "weights.pt is empty": cut("weights.pt", 0),
    "weights.pt is truncated": cut("weights.pt", 900),
    "train.npz is truncated": cut("train.npz", 900),
    "weights.pt does not fit the model": lambda: torch.save({"weight": torch.ones(1)}, "weights.pt"),
    "train.npz holds no data": save("train.npz", X=np.zeros((0, 2)), y=np.zeros(0)),
    "each input of val.npz has shape (3,)": save("val.npz", X=np.ones((80, 3))),
    "val.npz has 80 inputs but labels of shape (7,)": save("val.npz", y=np.ones(7)),
    "val.npz has the label '5'": save("val.npz", y=np.full(80, 5)),
    "val.npz has NaN": save("val.npz", X=np.full((80, 2), np.nan)),
    "running the model on train.npz failed": lambda: [
        save(name, X=np.ones((9, 3)), y=np.ones(9))() for name in ("train.npz", "val.npz")
    ],
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_gets_exit_2_and_one_line(files, message):
    BAD[message]()
    refused = run()
    assert (refused.exit_code, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)
    assert message in refused.stderr
    assert not Path("report").exists()


def test_an_interruption_leaves_the_previous_report_whole(files, brief, monkeypatch):
    def contents():
        return {path: path.read_bytes() for path in Path("report").iterdir()}

    def interrupt(*_):
        raise KeyboardInterrupt

    run()
    before = contents()
    # The predictor is written last, so every other file of the new report exists by then.
    monkeypatch.setattr(fc.DynamicTempering, "save", interrupt)
    assert run("--eps", "0.2").exit_code == 130
    assert contents() == before
