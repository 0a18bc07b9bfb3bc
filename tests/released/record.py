"""Record what a release offers and what it writes, so that the tests here can check later code against it.

    PYTHONPATH=/path/to/a/checkout/of/the/release python tests/released/record.py NAME

This writes tests/released/NAME/, which is committed and never recorded again. It takes a few minutes.

| File | Holds |
|---|---|
| interface.json | The public names, and the members of the objects that they return |
| commands.json | The commands, their options, and the options of the pytest plugin |
| names.json | The ids of the claims, the names of the planted faults, and the entry points |
| programs/ | The examples of the docs and the reports, with their outcomes |
| saved.zip, saved.json | Files that the release wrote or read, and what it got from them |
| json-keys.json | The keys of each JSON file, with their types |

Source files are kept inside Markdown or the archive, so that ruff and pytest leave them alone.
"""

import contextlib
import json
import shlex
import shutil
import sys
import tempfile
import tomllib
import warnings
from pathlib import Path

import interface
import numpy as np
import programs
import torch
from json_keys import key_types

import farcheck as fc

CHECKOUT = Path(fc.__file__).parents[1]

PAGES = [
    "README.md",
    "docs/predictors.md",
    "docs/your-own-claims.md",
    "docs/verify.md",
    "docs/implementations.md",
    "docs/audit.md",
    *(
        f"reports/verification/claims/{id}.md"
        for id in (
            "dpt.frozen-bias",
            "dpt.theorem1",
            "inactive.same-function",
            "laplace.bound",
            "map.limit",
            "multiclass.keeps-class",
        )
    ),
]
# These documented commands are left out (None) or cut down, because they install something or take minutes.
# The README's audit needs the user's own files, and programs.JSON_WRITERS has one like it.
REPLACED_COMMANDS = {
    "make verify": None,
    "make test": None,
    "farcheck audit model.py:network --weights weights.pt --train train.npz --val val.npz": None,
    "farcheck verify": None,
    "farcheck verify --implementation mine.py:offer --out report": (
        "farcheck verify probit.shrinks --implementation mine.py:offer --out report"
    ),
    "pip install laplace-torch": None,
    "farcheck verify --implementation farcheck.adapters.laplace_torch:adapter "
    "--out reports/laplace-torch": None,
}

USER_FILES = {
    "model.py": """\
from torch import nn


def classes():
    return nn.Sequential(nn.Linear(2, 3), nn.ReLU(), nn.Linear(3, 3)).double()


def one_logit():
    return nn.Sequential(nn.Linear(2, 3), nn.ReLU(), nn.Linear(3, 1))


def square(x):
    return x * x
""",
    "every-key.toml": '''\
schema = 1
title = "A square lies above its tangent"
source = "A textbook"
claim = "y >= 2*x - 1"
assume = """
x > 0
x < 10
"""
steps = [
  { step = "y = (x - 1)^2 + 2*x - 1", note = "complete the square" },
  ">= 2*x - 1  # drop it",
]
dtype = "float64"

[define]
y = "x^2"

[implementation]
y = "model.py:square"
''',
    "refuted.toml": '''\
assume = ["x > 0"]
steps = """
x/2 <= x
<= x^2  # false below 1
"""
''',
}


def write_json(path, entries):
    """Write one entry on each line, which keeps the file both small and readable."""
    lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


@contextlib.contextmanager
def in_empty_folder():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield


def record_interface(out):
    names = {name: interface.describe_name(name) for name in interface.public_names()}
    described = {key: value for each in names.values() for key, value in each.items()}
    write_json(out / "interface.json", described | interface.describe_objects(interface.returned_objects()))
    write_json(out / "commands.json", interface.describe_commands())
    results = programs.read_json(CHECKOUT / "reports/verification/results.json")
    faults = programs.read_json(CHECKOUT / "reports/trust/trust.json")["faults"]
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    write_json(
        out / "names.json",
        {
            **{kind: [each["id"] for each in results[kind]] for kind in ("claims", "lemmas", "facts")},
            "faults": [each["fault"] for each in faults],
            "scripts": project["scripts"],
            "pytest11": project["entry-points"]["pytest11"],
        },
    )


def frozen_page(page):
    """The page's blocks of code without its prose, after the files that they need."""
    blocks = programs.BLOCK.findall((CHECKOUT / page).read_text(encoding="utf-8"))
    if page == "docs/audit.md":
        script = "examples/digits.py"
        blocks.insert(0, (script, "python", (CHECKOUT / script).read_text(encoding="utf-8")))
    if page == "docs/implementations.md":
        blocks.insert(0, ("mine.py", *next(block[1:] for block in blocks if block[1] == "python")))
    parts = []
    for name, language, block in blocks:
        if language == "sh":
            lines = programs.commands_in(block)
            kept = (REPLACED_COMMANDS.get(" ".join(shlex.split(line, comments=True)), line) for line in lines)
            block = "".join(f"{line}\n" for line in kept if line)
        if block:
            label = f"`{name}`:\n\n" if name else ""
            parts.append(f"{label}```{language}\n{block}```\n")
    return "\n".join(parts)


def record_programs(out):
    (out / "programs").mkdir()
    outcomes = {}
    for page in PAGES:
        name, text = Path(page).name, frozen_page(page)
        (out / "programs" / name).write_text(text, encoding="utf-8")
        with in_empty_folder():
            outcomes[name] = programs.run_page(text)
        if name == "audit.md":
            # It prints figures of a network that it has just trained, which differ between machines.
            outcomes[name][-1]["printed"] = None
    write_json(out / "programs/outcomes.json", outcomes)


def fitted_predictors(model, data):
    """A predictor of every kind, under the name of its file."""
    predictors = {"map": fc.MAP(model), "temperature": fc.TemperatureScaling(model).fit(data)}
    for subset, layers in {"last_layer": model[-1], "all": model}.items():
        for structure in ("full", "kron", "diag"):
            laplace = fc.Laplace(
                model, subset_of_weights=subset, hessian_structure=structure, prior_precision=0.5
            )
            predictors[f"{subset}-{structure}"] = laplace.fit(data)
        size = sum(parameter.numel() for parameter in layers.parameters())
        covariance = torch.eye(size, dtype=torch.float64) + 0.25
        predictors[f"{subset}-given"] = fc.Laplace.from_covariance(
            model, covariance, subset_of_weights=subset
        )
    predictors["all-hessian-probit"] = fc.Laplace(
        model, subset_of_weights="all", curvature="hessian", link_approx="probit", prior_precision=30.0
    ).fit(data)
    predictors["tempered"] = fc.DynamicTempering(predictors["last_layer-kron"]).fit(data)
    return predictors


def save_models_and_predictors():
    """Save a user's models and the predictors made from them in the current folder. Return their outputs."""
    torch.manual_seed(0)
    models = {name: fc.load_model(f"model.py:{name}") for name in ("classes", "one_logit")}
    for name, model in models.items():
        torch.save(model.state_dict(), f"{name}.pt")
    labels = torch.arange(24) % 3
    x = torch.randn(24, 2, dtype=torch.float64) + 2 * torch.eye(3, 2)[labels]
    np.savez("data.npz", X=x.numpy(), y=labels.numpy())
    inputs = [[0.5, -0.25], [-3.0, 4.0]]

    predictors = {
        f"classes.{name}": each for name, each in fitted_predictors(models["classes"], (x, labels)).items()
    }
    predictors["classes.audit"] = fc.audit(models["classes"], (x, labels), val=(x, labels)).predictor
    binary = x.float(), labels % 2
    laplace = fc.Laplace(models["one_logit"]).fit(binary)
    predictors["one_logit.tempered"] = fc.DynamicTempering(laplace, lengthscale=0.7).fit(binary)
    expected = {"inputs": inputs}
    for name, predictor in predictors.items():
        predictor.save(f"{name}.safetensors")
        expected[f"{name}.safetensors"] = programs.predictor_outputs(predictor, torch.tensor(inputs))

    for name, units in {"head": 2, "layers": [2]}.items():
        wider = fc.add_inactive_units(models["classes"], units)
        torch.save(wider, f"{name}.widened.pt")
        laplace = fc.Laplace(wider).fit((x, labels))
        expected[f"{name}.widened.pt"] = programs.predictor_outputs(laplace, torch.tensor(inputs))
    return expected


def record_files(out):
    with in_empty_folder():
        for name, text in USER_FILES.items():
            Path(name).write_text(text, encoding="utf-8")
        expected = save_models_and_predictors()
        expected |= {name: programs.claim_outcome(name) for name in USER_FILES if name.endswith(".toml")}
        write_json(out / "saved.json", expected)

        programs.run("farcheck verify dpt.lemma1 --out selection-report").check_returncode()
        programs.run("farcheck prove every-key.toml --out claim-report").check_returncode()
        # The pages and figures of a complete report are too large to keep, and no command reads them.
        Path("complete-report").mkdir()
        for name in (".farcheck-files.json", "README.md", "results.json"):
            shutil.copy(CHECKOUT / "reports/verification" / name, "complete-report")
        shutil.rmtree("__pycache__", ignore_errors=True)
        shutil.rmtree(".hypothesis", ignore_errors=True)
        shutil.make_archive(str(out / "saved"), "zip")

        keys = {}
        for path, command in programs.JSON_WRITERS.items():
            status = programs.run(command).returncode
            keys[path] = {"status": status, "keys": key_types(programs.read_json(path))}
    for path in sorted(CHECKOUT.glob("reports/*/[a-z]*.json")):
        name = path.relative_to(CHECKOUT).as_posix()
        keys[f"committed {name}"] = {"keys": key_types(programs.read_json(path))}
    write_json(out / "json-keys.json", keys)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    # The tiny models tune to the edge of every search.
    warnings.simplefilter("ignore", UserWarning)
    folder = Path(__file__).resolve().parent / sys.argv[1]
    folder.mkdir()
    print(f"Recording {CHECKOUT} in {folder}")
    record_files(folder)
    record_interface(folder)
    record_programs(folder)
