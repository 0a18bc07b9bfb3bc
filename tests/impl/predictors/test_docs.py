"""The manual's examples, as written."""

import re
from pathlib import Path

import torch

PAGE = Path(__file__).parents[3] / "docs/predictors.md"


def test_the_examples_run_and_their_assertions_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with torch.random.fork_rng():
        exec("".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)), {})
    assert (tmp_path / "predictor.safetensors").is_file()
