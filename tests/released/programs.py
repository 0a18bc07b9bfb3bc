"""Use whichever farcheck is imported as a user would, in the current folder, and note what comes of it.

record.py stores these outcomes for a release, and the tests get them again from today's code. They leave out
wording, and whatever a solver is free to choose.
"""

import contextlib
import io
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import torch

import farcheck as fc

BLOCK = re.compile(r"(?:^`([\w./]+)`:\n\n)?^```(python|toml|console|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
"""A block of code in Markdown. A file name on the line before it says that it is that file's content."""
NUMBER = re.compile(r"(?<![\w.])-?(?:\d+\.\d*(?:e[-+]\d+)?|nan|inf)")
LAUNCHERS = {
    "farcheck": [sys.executable, "-m", "farcheck"],
    "pytest": [sys.executable, "-m", "pytest"],
    "python": [sys.executable],
}
JSON_WRITERS = {
    "reports/verification/results.json": "farcheck verify dpt.lemma1 far.integral --examples 10",
    "reports/implementation/results.json": (
        "farcheck verify probit.shrinks --implementation farcheck.checks.faults:no-probit-constant"
    ),
    "refuted/answer.json": "farcheck prove refuted.toml --out refuted",
    "proved/answer.json": "farcheck prove every-key.toml --out proved",
    "undefined/answer.json": "farcheck prove 'log(x) < x' --out undefined",
    "reports/audit/audit.json": (
        "farcheck audit model.py:classes --weights classes.pt --train data.npz --val data.npz --ood data.npz"
    ),
    "trust/trust.json": "farcheck trust --quick --out trust",
    "reports/experiments-trial/experiments.json": "farcheck reproduce moons --quick",
}
"""A quick command for each JSON file, to be run among a release's saved files."""


def run(command):
    program, *arguments = shlex.split(command, comments=True)
    return subprocess.run(
        [*LAUNCHERS[program], *arguments], capture_output=True, encoding="utf-8", errors="replace"
    )


def commands_in(block):
    """The command lines of a `sh` block, or of a `console` block, in which they follow a prompt."""
    lines = block.replace("\\\n", "").splitlines()
    return [line.removeprefix("$ ") for line in lines if line.startswith("$ ")] or lines


def run_page(page):
    """Run a page's blocks in order. Each command and each block of Python gives one outcome."""
    outcomes, variables = [], {}
    for name, language, block in BLOCK.findall(page):
        if name:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(block, encoding="utf-8")
        elif language == "python":
            with contextlib.redirect_stdout(io.StringIO()) as printed, torch.random.fork_rng():
                exec(block, variables)
            outcomes.append({"printed": NUMBER.findall(printed.getvalue())})
        else:
            outcomes += map(_outcome, commands_in(block))
    return outcomes


def _outcome(command):
    done = run(command)
    outcome = {"command": command, "status": done.returncode}
    if command.startswith("farcheck prove"):
        outcome["verdict"] = re.match(r"\w*", done.stdout)[0]
    if command.startswith("pytest"):
        outcome["tests"] = re.findall(r"\d+ (?:passed|failed|skipped)", done.stdout)
    return outcome


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def claim_outcome(path):
    """All that a TOML claim holds, as far as an answer shows it."""
    answer = fc.prove(Path(path))
    claim = answer.result.claim
    return {
        "title": claim.title,
        "source": str(claim.source),
        "assumptions": len(claim.assume),
        "definitions": len(claim.define),
        "verdict": answer.verdict,
        "steps": [[str(step.verdict), step.note] for step in answer.steps],
    }


def predictor_outputs(predictor, x):
    """What a predictor computes at `x` and what it was fitted to, as nested lists of numbers."""
    outputs = {name: getattr(predictor, name)(x) for name in ("predict_proba", "predict", "limit_proba")}
    if isinstance(predictor, fc.TemperatureScaling):
        outputs["temperature"] = predictor.temperature
    if isinstance(predictor, fc.Laplace):
        outputs["variance"] = predictor.logit_moments(x)[1]
        # A covariance that was given has no prior and no evidence.
        with contextlib.suppress(fc.InputError):
            outputs["log_marginal_likelihood"] = predictor.log_marginal_likelihood()
    if isinstance(predictor, fc.DynamicTempering):
        outputs["log_t"] = predictor.log_t(x)
        outputs["radius"] = predictor.certificate(0.01).radius
    return {name: torch.as_tensor(value, dtype=torch.float64).tolist() for name, value in outputs.items()}
